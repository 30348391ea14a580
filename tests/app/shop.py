"""The generated shop, with a campaign, opt-outs, and names that would break a careless page."""

import html
import re

from lxml.html import fromstring

from tests.customers.shop import SETTINGS, draw_orders, open_shop

MARKUP = "<img src=x> & 'Tea'"
LONG_NAME = "2027_Q1_US_Prospecting_Gardening_Interest_春の園芸"
CAMPAIGN = f"""
# Whom do we want?
[[campaigns]]
name = "{LONG_NAME}"
items = ["Coffee"]   # the whole category
k = 120

# The end.
"""


def open_app_shop(project):
    open_shop(project)
    project.write("orders.csv", draw_orders().replace("Teapot", MARKUP))
    project.write("opt_outs.csv", "email\np7@example.com\n")
    project.configure(f'{SETTINGS}suppress = "opt_outs.csv"\nplatforms = ["meta"]\n{CAMPAIGN}')
    return project


def words(response, part="main"):
    """The text of the element with this id."""
    return " ".join(" ".join(fromstring(response.text).get_element_by_id(part).itertext()).split())


def form_of(response):
    """What the builder would post."""
    fields = {}
    for name, value in fromstring(response.text).get_element_by_id("builder").form_values():
        fields.setdefault(name, []).append(value)
    return fields


def downloads(response):
    return [html.unescape(link) for link in re.findall(r'href="(/download\?campaign[^"]+)"', response.text)]

"""A small project with no social graph: 40 people follow a roastery, the first ones most keenly."""

import hashlib

import pandas as pd

from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.cli.uploaded import uploaded

CAMPAIGN = '[[campaigns]]\nname = "beans"\ninterest = "roastery"\nk = 10\n'
AUDIENCE = '[audience]\ncontacts = "in/contacts.csv"\nsuppress = "in/opt_outs.csv"\nidentities = "in/identities.csv"\n'
INTERESTS = '[interests]\nfollows = "in/follows.csv"\nsegments = 1\n'


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def user(number):
    return f"person-{number:02}"


def email_hash(number):
    return sha(f"p{number}@example.com")


def contacts():
    return pd.DataFrame(
        {"user_id": user(n), "email": f"P{n}@Example.com", "phone": f"+1 415 555 01{n:02}"} for n in range(40)
    )


def open_shop(project, campaigns=CAMPAIGN, audience=""):
    follows = [(user(n), item) for n in range(40) for item in ["roastery", *(f"other-{i}" for i in range(n))]]
    project.write("in/follows.csv", pd.DataFrame(follows, columns=["user_id", "item"]))
    project.write("in/contacts.csv", contacts())
    project.write("in/opt_outs.csv", "user_id,email,phone\n")
    project.write("in/identities.csv", "user_id,alias\nperson-00,device-zero\nperson-00,tablet\nperson-01,tablet\n")
    project.configure(INTERESTS + AUDIENCE + audience + "\n" + campaigns)
    return project


def version(project):
    return ListFiles(project.folder).version


def upload(project, campaigns=None, platforms=None):
    """Confirm the lists as they are."""
    uploaded(campaigns, platforms, project=project.folder, version=version(project))


def listed(project, file):
    """The hashes in a file under exports/."""
    path = project.folder / "exports" / file
    return {cell for cell in path.read_text().replace(",", " ").split() if len(cell) == 64} if path.exists() else set()

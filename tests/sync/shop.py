"""A small shop that syncs. Its campaign takes the customers of one tier."""

import csv
import time
from contextlib import suppress

import pandas as pd

from adtarget_dagster.delivery import deliver
from adtarget_dagster.errors import UserError
from adtarget_dagster.sync.syncing import Approval
from tests.audiences.shop import email_hash, user

BOTH = ("meta", "google")
ALL = Approval(None)


class Killed(BaseException):
    pass


class Shop:
    def __init__(self, project, platforms, to=BOTH, people=12, **columns):
        self.project, self.platforms, self.to = project, platforms, to
        numbers = range(people)
        details = {"email": [f"p{n}@example.com" for n in numbers], "phone": [f"+1 415 555 01{n:02}" for n in numbers]}
        self.contacts = pd.DataFrame({"user_id": list(map(user, numbers))} | details | columns)
        self.opted_out, self.followers = [], list(numbers)
        self.name, self.campaign, self.extra = "beans", "", ""

    def write(self):
        follows = [(user(n), "roastery" if n in self.followers else "bakery") for n in self.contacts.index]
        self.project.write("follows.csv", pd.DataFrame(follows, columns=["user_id", "item"]))
        self.project.write("contacts.csv", self.contacts)
        self.project.write("opt_outs.csv", "\n".join(["email", *(f"p{n}@example.com" for n in self.opted_out)]))
        campaign = f'[[campaigns]]\nname = "{self.name}"\ninterest = "roastery"\n{self.campaign}\n' if self.name else ""
        self.project.configure(
            '[interests]\nfollows = "follows.csv"\nsegments = 1\n'
            '[audience]\ncontacts = "contacts.csv"\nsuppress = "opt_outs.csv"\n'
            + campaign
            + self.platforms.settings(*self.to)
            + self.extra
        )

    def export(self):
        self.write()
        with suppress(UserError):
            self.project.run("exports")

    def sync(self, approval=None, *, export=True, **options):
        """Each list's status, by its platform and campaign."""
        if export:
            self.export()
        self.platforms.writes.clear()
        return {
            (each.platform.lower(), each.campaign): each
            for each in deliver(self.project.folder, approval, **options).lists
        }

    def states(self, approval=None, **options):
        return {each.state for each in self.sync(approval, **options).values()}

    def exported(self, platform, campaign=None):
        file = self.project.folder / "exports" / (campaign or self.name) / f"{platform}.csv"
        return set(map(tuple, list(csv.reader(file.read_text().splitlines()))[1:])) if file.exists() else set()

    def on(self, platform, campaign="beans"):
        """The numbers of the people on a list."""
        emails = {email for email, _ in self.platforms.list_of(platform, campaign).pairs}
        return {n for n in self.contacts.index if email_hash(n) in emails}

    def is_in_sync(self):
        return all(self.platforms.list_of(name, self.name).pairs == self.exported(name) for name in self.to)


def pass_days(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)

"""Random histories of a shop, set against a model of who is barred and of what the platform holds."""

import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from unittest.mock import patch

import pytest

from adtarget_dagster.audiences.ledger import Ledger
from adtarget_dagster.cli.forget import forget
from adtarget_dagster.cli.uploaded import uploaded
from adtarget_dagster.errors import UserError
from tests.audiences.shop import AUDIENCE, INTERESTS, listed, sha, version

PEOPLE = 30
BREAKS = ("disk", "follows", "contacts", "identities", "opt_outs", "settings", "section")


@dataclass
class Record:
    email: str
    consent: str = "yes"


class Shop:
    def __init__(self, project, rng):
        self.project, self.rng = project, rng
        self.records = {f"u{n}": Record(f"p{n}@example.com") for n in range(PEOPLE)}
        self.opt_outs, self.renamed, self.campaign, self.broken = [], {}, "beans", None
        self.barred = set()  # hashes, here and below
        self.platform, self.held_out, self.shown = defaultdict(set), defaultdict(set), defaultdict(set)
        self.taken = None

    def someone(self, *, listed_only=False):
        return self.rng.choice(
            [user for user, each in self.records.items() if not listed_only or sha(each.email) in self.uploaded()]
            or list(self.records)
        )

    def uploaded(self):
        return set().union(*self.platform.values())

    def opt_out(self):
        user = self.someone(listed_only=True)
        self.opt_outs.append(self.rng.choice([f"{user},", f",{self.records[user].email.upper()}"]))
        self.barred.add(sha(self.records[user].email))

    def replace_opt_outs(self):
        self.opt_outs = []
        self.opt_out()

    def withdraw_consent(self):
        if self.broken != "contacts":
            record = self.records[self.someone(listed_only=True)]
            record.consent = "no"
            self.barred.add(sha(record.email))

    def add_duplicate(self):
        if self.broken != "contacts":
            self.records[f"a{len(self.records)}"] = Record(self.records[self.someone()].email)

    def add_identities(self):
        self.renamed |= {user: f"crm-{user}" for user in self.rng.sample(list(self.records), 10)}

    def rename_campaign(self):
        self.campaign = self.rng.choice([name for name in ("beans", "roast") if name != self.campaign])

    def upload(self):
        """As the docs say: the removals, then the lists. It is confirmed at some later step."""
        if taken := version(self.project):
            self.taken = taken
            for name in ("beans", "roast"):
                self.platform[name] -= listed(self.project, f"{name}/remove/meta.csv")
                self.platform[name] |= listed(self.project, f"{name}/meta.csv")

    def confirm(self):
        if self.taken and self.broken != "settings":
            uploaded(project=self.project.folder, version=self.taken)

    def erase(self):
        if self.broken != "settings":
            user = self.someone(listed_only=True)
            forget([self.rng.choice([user, self.records[user].email])], self.project.folder, rebuild=False)
            self.barred.add(sha(self.records[user].email))

    def break_something(self):
        self.broken = self.rng.choice(BREAKS)

    def mend(self):
        self.broken = None

    def write_files(self):
        files = {
            "follows": ["user_id,item", *(f"{user},roastery" for user in self.records)],
            "contacts": ["user_id,email,consent", *(f"{u},{r.email},{r.consent}" for u, r in self.records.items())],
            "opt_outs": ["user_id,email", *self.opt_outs],
            "identities": ["user_id,alias", "crm-0,other", *(f"{new},{old}" for old, new in self.renamed.items())],
        }
        if self.broken == "opt_outs":
            files["opt_outs"].append(",nonsense")
        elif self.broken in files:
            files[self.broken] = ["what,is", "this,file"]
        for name, lines in files.items():
            self.project.write(f"in/{name}.csv", "\n".join(lines) + "\n")
        campaign = f'[[campaigns]]\nname = "{self.campaign}"\ninterest = "roastery"\nk = 20\nholdout = 0.3\n'
        sections = {"settings": INTERESTS + "[oops\n", "section": ""}.get(self.broken, INTERESTS)
        self.project.configure(sections + AUDIENCE + campaign)

    def run(self):
        self.write_files()
        if self.broken == "disk":  # it fills just as a change to the ledger is committed, and is then freed
            with patch.object(Ledger, "_commit", side_effect=OSError("full")), suppress(OSError):
                self.project.run("exports")
            self.broken = None
            self.check_lists()
        with suppress(*([UserError] if self.broken else [])):
            self.project.run("exports")

    def check_lists(self):
        for name in ("beans", "roast"):
            for platform in ("meta", "google", "x"):
                assert not listed(self.project, f"{name}/{platform}.csv") & (self.barred | self.held_out[name])

    def check(self):
        current = listed(self.project, f"{self.campaign}/meta.csv")
        assert bool(current) != bool(self.broken)
        if current:
            members = self.project.query("select replace(user_id, 'crm-', '') as id, holdout from audiences")
            hashes = members.id.map(lambda user: sha(self.records[user].email))
            assert hashes.is_unique and set(hashes[~members.holdout]) == current
            self.held_out[self.campaign] |= set(hashes[members.holdout])
            self.shown[self.campaign] |= current
            assert not self.held_out[self.campaign] & self.shown[self.campaign]
        self.check_lists()
        for name, there in self.platform.items():
            if current or (name != self.campaign and self.broken != "settings"):
                left = there - listed(self.project, f"{name}/meta.csv")
            else:
                left = there & self.barred
            assert left <= listed(self.project, f"{name}/remove/meta.csv")


EVENTS = {
    Shop.opt_out: 1,
    Shop.replace_opt_outs: 1,
    Shop.withdraw_consent: 1,
    Shop.add_duplicate: 2,
    Shop.add_identities: 2,
    Shop.rename_campaign: 1,
    Shop.upload: 3,
    Shop.confirm: 2,
    Shop.erase: 1,
    Shop.break_something: 3,
    Shop.mend: 3,
}


@pytest.mark.parametrize("seed", range(2))
def test_nobody_barred_or_held_out_is_listed_and_everyone_who_left_is_removed(project, seed):
    rng = random.Random(seed)
    shop = Shop(project, rng)
    shuffled = rng.sample(list(EVENTS), sum(EVENTS.values()), counts=EVENTS.values())  # so that none is missed
    for event in [Shop.upload, Shop.opt_out, *shuffled, Shop.mend]:
        event(shop)
        print(event.__name__, shop.broken)  # the history, shown if the test fails
        shop.run()
        shop.check()


def test_an_opt_out_is_removed_whatever_is_broken(project):
    shop = Shop(project, random.Random(0))
    shop.run()
    shop.upload()
    for broken in BREAKS:
        shop.broken = broken
        shop.opt_out()
        shop.run()
        shop.check()
    assert len(shop.barred) > 4
    assert shop.barred <= listed(project, "beans/remove/meta.csv")

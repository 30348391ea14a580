"""Opt-outs, renames, kills and the APIs' faults, in any order."""

import random
from contextlib import suppress

import pytest

from tests.audiences.shop import email_hash, user
from tests.sync.shop import ALL, BOTH, Killed, Shop, pass_days

STEPS = 12
FAULTS = [None, None, "down", "throttle", "long throttle", "lost reply", "partial"]


class Story:
    def __init__(self, shop, seed):
        self.shop, self.platforms, self.random = shop, shop.platforms, random.Random(seed)
        self.numbers = iter(range(30, 100))

    def opt_out(self):
        self.shop.opted_out += self.random.sample(range(20), 2)

    def change_number(self):
        self.shop.contacts.loc[self.random.randrange(20), "phone"] = f"+1 415 555 01{next(self.numbers)}"

    def change_followers(self):
        self.shop.followers = self.random.sample(range(20), self.random.randint(8, 19))

    def rename(self):
        self.shop.name = "roasts" if self.shop.name == "beans" else "beans"

    def step(self, *, is_calm):
        shop, platforms, chance = self.shop, self.platforms, self.random.random
        events = [self.opt_out, self.change_number, self.change_followers, self.rename]
        for event in self.random.choices(events, [3, 3, 3, 1], k=2):
            event()
        shop.export()
        platforms.faults.clear()
        platforms.faults += [] if is_calm else self.random.choices(FAULTS, k=self.random.randrange(5))
        platforms.google_is_late = not is_calm and chance() < 0.4
        if not platforms.google_is_late or chance() < 0.5:
            platforms.finish_google()
        for remote in platforms.lists.values():
            remote.ever.clear()
        states = None
        with suppress(Killed), pytest.MonkeyPatch.context() as patch:
            if not is_calm and chance() < 0.3:
                self.kill_after_a_call(patch)
            states = shop.states(ALL if is_calm or chance() < 0.7 else None, export=False)
        self.check(states)
        return states

    def kill_after_a_call(self, patch):
        """The platform has done it, and the sync never hears."""
        from httpx import Client

        request, last = Client.request, self.platforms.calls + self.random.randint(1, 10)

        def dying(*arguments, **options):
            reply = request(*arguments, **options)
            if self.platforms.calls >= last:
                raise Killed
            return reply

        patch.setattr(Client, "request", dying)

    def check(self, states):
        shop, lists = self.shop, self.platforms.lists.values()
        held_out = set(shop.project.query("select user_id from audiences where holdout").user_id)
        forbidden = {email_hash(n) for n in range(20) if n in shop.opted_out or user(n) in held_out}
        assert all(each.ever.isdisjoint(forbidden) for each in lists)
        assert len({(each.platform, each.name.split()[0]) for each in lists}) == len(lists)
        if states == {"synced"}:
            assert shop.is_in_sync()
            assert not any(each.pairs for each in lists if each.name.split()[0] != shop.name)
        if states and "failed" not in states:
            barred = set(map(email_hash, shop.opted_out))
            assert all(barred.isdisjoint(each.rows) for each in lists if each.platform == "meta")


def test_the_platforms_end_up_with_the_export_and_never_get_anyone_else(project, platforms, monkeypatch):
    shop = Shop(project, platforms, BOTH, people=20)
    shop.campaign = "holdout = 0.2"
    story = Story(shop, seed=1)
    for step in range(1, STEPS + 1):
        if is_calm := step % 4 == 0:
            platforms.finish_google()
            pass_days(monkeypatch, 1.1)
        states = story.step(is_calm=is_calm)
        assert states == {"synced"} or not is_calm

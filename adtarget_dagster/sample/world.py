"""One generated world: the same people write bios, follow, answer, click and buy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adtarget_dagster.sample import ad_report, contacts, impressions, mailing, market, orders, people, survey


@dataclass(frozen=True)
class World:
    """The sample's input tables, and the truths that were planted in them."""

    people: pd.DataFrame  # user_id, topic, quiet, age, age_group, gender, city, os, device
    tables: dict[str, pd.DataFrame]  # by the name of their file
    impressions: pd.DataFrame  # the logs, and each row's real chance of a click in `p_true`
    bots: frozenset[str]  # devices
    opted_out: frozenset[str]

    campaigns = market.CAMPAIGNS
    rules = survey.PLANTED_RULES
    noise_question = survey.WEEKDAY
    control, winner, loser = ad_report.CONTROL, ad_report.WINNER, ad_report.LOSER
    placeholder_device = impressions.PLACEHOLDER_DEVICE

    def interested(self, campaign: str) -> frozenset[str]:
        """Return the people whom a campaign should find."""
        return frozenset(self.people.user_id[self.people.topic == self.campaigns[campaign]])

    @property
    def eligible(self) -> frozenset[str]:
        """The people who may be in an audience."""
        listed = self.tables["contacts"]
        humans = self.people[(self.people.age >= 18) & ~self.people.device.isin(self.bots)]
        consenting = frozenset(listed.user_id[listed.consent == "yes"])
        return consenting.intersection(humans.user_id) - self.opted_out


def generate(seed: int = 0) -> World:
    """Generate the world. The same seed gives the same one."""
    # A stream for each part, so that changing one leaves the others as they were.
    base, social, taste, asked, records, sales, logs, shop, mails = np.random.default_rng(seed).spawn(9)
    everyone = people.draw_people(base)
    listed = contacts.draw_contacts(records, everyone)
    opt_outs, opted_out = contacts.draw_opt_outs(records, listed)
    # Bots pose as outspoken coffee fans, so that only the logs keep them out of an audience.
    posers = everyone[(everyone.topic == "coffee") & ~everyone.quiet]
    bots = posers.sample(impressions.BOTS, random_state=logs)
    linked = everyone[(records.random(len(everyone)) < 0.9) | everyone.index.isin(bots.index)]
    tables = {
        "orders": orders.draw_orders(shop, everyone, listed),
        "profiles": people.write_bios(social, everyone),
        "edges": people.make_friends(social, everyone),
        "follows": people.draw_follows(taste, everyone),
        "categories": people.list_categories(),
        "taxonomy": people.list_taxonomy(),
        "communities": people.draw_known_members(taste, everyone),
        "responses": survey.draw_responses(asked, everyone),
        "ads": ad_report.draw_ad_report(asked),
        "mail_test": mailing.draw_mail_test(mails),
        "contacts": listed,
        "opt_outs": opt_outs,
        "identities": pd.DataFrame({"user_id": linked.user_id, "alias": linked.device}),
        "conversions": contacts.draw_conversions(sales, everyone),
    }
    log = impressions.draw_impressions(logs, everyone, bots.index)
    return World(everyone, tables, log, frozenset(bots.device), opted_out)

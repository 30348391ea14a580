"""Telling which briefs, interests, communities and survey answers are too sensitive to build an audience on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.conditions import terms_of
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.warehouse.engine import stage_rows
from adtarget_dagster.warehouse.sql import query

LEAST_SHARED_WORDS, LEAST_SHARED_SHARE = 3, 0.25  # of the words that set a campaign's best matches apart

_BY_WORDS_ALONE = " Until there is a campaign, only the word lists are used."
_PLURALS = {"campaign": "campaigns", "interest": "interests", "community": "communities", "variant": "variants"}


class Finding(NamedTuple):
    """A row of `sensitive_topics`."""

    kind: str
    campaign: str | None
    name: str
    topic: str


def build_sensitive_topics(
    build: Build,
    own_words: Sequence[str],
    model: ModelSource | None,
    campaigns: Sequence[Campaign],
    anchors: Mapping[str, Sequence[str]],
) -> Outcome:
    screen, found = Screen.of(build, own_words, model), []
    if build.has("item_interests"):
        found = screen_interests(build.db, screen)
        found += list(screen_communities(build.db, screen, anchors, found))
    if build.has("ad_variants"):
        found += screen_variants(build.db)
    briefs = dict(build.db.execute("select campaign, text from briefs").fetchall()) if build.has("briefs") else {}
    briefs |= {each.name: read_text(each.file) for each in campaigns if each.file and each.name not in briefs}
    of_items = dict(build.engine.fetch_rows(query("audiences/sensitive_items"))) if build.has("campaign_items") else {}
    of_matches = dict(screen_matches(build.db, screen)) if build.has("relevance") else {}
    refused = list(screen_campaigns(campaigns, briefs, screen, found, of_matches | of_items))
    build.store_rows(refused + found)
    detail = " ".join(f"{each.name}: {describe_refusal(each.topic)}" for each in refused)
    return Outcome(
        summary=describe_findings(refused + found) + ("" if model else _BY_WORDS_ALONE),
        figures=Counter(each.kind for each in refused + found),
        checks=[Check("campaigns_allowed", not refused, detail)],
    )


def screen_interests(db: DuckDBPyConnection, screen: Screen) -> list[Finding]:
    """Interests that IAB flags, that the screen finds, or that hold nothing but such items."""
    names = db.execute("select interest, bool_or(sensitive) from item_interests group by interest").fetchall()
    topics = {name: "IAB's SCD flag" for name, flag in names if flag} | screen.topics_of(name for name, _ in names)
    stage_rows(db, "named", topics.items(), {"interest": "VARCHAR", "topic": "VARCHAR"})
    found = db.execute(query("audiences/gate/sensitive_interests").text).fetchall()
    return [Finding("interest", None, name, topic) for name, topic in found]


def screen_communities(
    db: DuckDBPyConnection, screen: Screen, anchors: Mapping[str, Sequence[str]], interests: Iterable[Finding]
) -> Iterator[Finding]:
    """Communities with a sensitive name or anchor account."""
    topics = {found.name: found.topic for found in interests}
    for (name,) in db.execute("select distinct community from user_communities order by community").fetchall():
        signs = [screen.topic_of(name), *(topics.get(item) or screen.topic_of(item) for item in anchors.get(name, ()))]
        if topic := next(filter(None, signs), None):
            yield Finding("community", None, name, topic)


def screen_variants(db: DuckDBPyConnection) -> list[Finding]:
    """Ad variants whose survey rule has a sensitive question or answer."""
    marked = "select campaign, variant, sensitive from ad_variants where sensitive not null order by campaign, rank"
    return [Finding("variant", *row) for row in db.execute(marked).fetchall()]


def screen_matches(db: DuckDBPyConnection, screen: Screen) -> Iterator[tuple[str, str]]:
    """Campaigns whose best matches stand out by sensitive words, as the look-alikes of a congregation would."""
    for campaign, words in db.execute("select campaign, words[brief_words + 1:] from relevance").fetchall():
        topics = screen.topics_of(words)
        if len(topics) >= max(LEAST_SHARED_WORDS, LEAST_SHARED_SHARE * len(words)):
            subjects = {word: topics[word].partition(" (")[0] for word in words if word in topics}
            [(subject, _)] = Counter(subjects.values()).most_common(1)
            shown = [word for word in subjects if subjects[word] == subject][:LEAST_SHARED_WORDS]
            yield campaign, f"{subject} (its best matches mention {', '.join(shown)})"


def screen_campaigns(
    campaigns: Iterable[Campaign],
    briefs: Mapping[str, str],
    screen: Screen,
    findings: Iterable[Finding],
    of_choices: Mapping[str, str],
) -> Iterator[Finding]:
    """Campaigns whose brief, name, product, rule or source is sensitive, unless they are expressly allowed.

    `of_choices` has the topic of the items or profiles that a campaign leads to.
    """
    topics = {(found.kind, found.campaign, found.name.lower()): found.topic for found in findings}
    for campaign in campaigns:
        signs = [
            screen.topic_of(briefs.get(campaign.name) or campaign.text),
            screen.words.topic_of(campaign.name),  # often a code, whose meaning would be a guess
            screen.topic_of(campaign.product),
            screen.words.topic_of(campaign.seed_users.stem) if isinstance(campaign.seed_users, Path) else None,
            of_choices.get(campaign.name),
            *map(screen.topic_of, [*(campaign.items or []), *terms_of(campaign), campaign.interest]),
            topics.get(("interest", None, (campaign.interest or "").lower())),
            topics.get(("community", None, (campaign.community or "").lower())),
            topics.get(("variant", campaign.name, (campaign.variant or "").lower())),
        ]
        if not campaign.allow_sensitive and (topic := next(filter(None, signs), None)):
            yield Finding("campaign", campaign.name, campaign.name, topic)


def describe_findings(findings: Sequence[Finding]) -> str:
    """Count what is left out. An interest's name may be a user's, so none is given."""
    if not findings:
        return "No campaign or interest is on a sensitive topic."
    counts = Counter(found.kind for found in findings)
    kinds = ", ".join(f"{count:,} {kind if count == 1 else _PLURALS[kind]}" for kind, count in counts.items())
    topics = ", ".join(sorted({found.topic.partition(" (")[0] for found in findings}))
    return f"Left out of the audiences as sensitive ({topics}): {kinds}. The table sensitive_topics lists them."


def refused_campaigns(db: DuckDBPyConnection) -> dict[str, str]:
    """The sensitive topic of each campaign that gets no audience."""
    return dict(db.execute("select campaign, topic from sensitive_topics where kind = 'campaign'").fetchall())


def describe_refusal(topic: str) -> str:
    return f"No audience, since it touches on {topic}. If that is wrong, or lawful for you, set allow_sensitive = true."

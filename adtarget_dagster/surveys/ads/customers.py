"""The customers' segments, with what each buys most of the things that a campaign sells."""

import re
from collections.abc import Iterator
from itertools import groupby
from string import capwords

from duckdb import DuckDBPyConnection

from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.stats.fisher import fisher_p
from adtarget_dagster.stats.significance import ALPHA
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.checks import HEADLINE_LENGTH, makes_an_offer, width
from adtarget_dagster.surveys.ads.pitch import Pitch
from adtarget_dagster.surveys.ads.segment import Angle, Segment, SegmentFinding
from adtarget_dagster.surveys.ads.topics import AdTopic
from adtarget_dagster.warehouse.engine import DuckDBEngine
from adtarget_dagster.warehouse.sql import query

LEAST_BUYERS = 10  # of a favourite, within the segment
FAVORITES = 10  # an ad calls nothing a favourite that is further down the segment's list
ON_SALE_DAYS = 60  # what nobody has bought for longer may be gone

_NOT_GOODS = word_pattern("""
    postage shipping delivery carriage freight fee* charge* tax vat tip tips deposit adjust* manual discount* commission
    sample* test misc* other* unknown uncategori* default none n/a protection insurance donation* gift_card* gift_wrap*
""")
_CODE = re.compile(r"\d{4}|\b[^\W\d]+[-_]?\d{2,}|\d{2,}[A-Z]\b|_|^\W*\d+\W*$")
_VARIANT = re.compile(r" [-–/|] .*|\s*\(.*\)")  # "Hoodie - M / Black"


def stage_favorites(db: DuckDBPyConnection, *, only_listed: bool) -> None:
    """One pass over the orders serves all campaigns. If each lists its items, no others are counted."""
    engine = DuckDBEngine(db)
    engine.stage("segment_sizes", query("surveys/segment_sizes"))
    engine.stage("segment_buyers", query("surveys/segment_buyers", only_listed=only_listed, days=ON_SALE_DAYS))


def customer_segments(db: DuckDBPyConnection, pitch: Pitch, adult: int, *, has_items: bool) -> Iterator[Segment]:
    """The largest first, after `stage_favorites`. `has_items` says that campaign_items lists what it sells."""
    advertiser, said = pitch.advertiser, set[str]()
    favorites = query(
        "surveys/segment_favorites",
        campaign=advertiser.campaign if has_items else None,
        least=LEAST_BUYERS,
        most=FAVORITES,
    )
    rows = db.execute(favorites.text).fetchall()
    for (stage, people, total, orders, idle), bought in groupby(rows, key=lambda row: row[:5]):
        findings: dict[AdTopic, SegmentFinding] = {}
        for *_, item, category, own, everyone, compared in bought:
            # A brief may be about something that the shop's other goods are not.
            names = [name for name in map(_as_topic, (item, category)) if name]
            names = [name for name in names if has_items or not advertiser.brief or pitch.covers(name)]
            p_value = float(fisher_p(own, people, everyone, total)[0])
            others = (everyone - own) / max(total - people, 1)
            words = f"{own / people:.0%} bought “{item}” last time, against {others:.0%} of the other customers"
            reliable = p_value * compared <= ALPHA
            words += "" if reliable else " (this may be chance)"
            measures = own / total, own / people, own / people * total / max(everyone, 1), p_value
            finding = SegmentFinding((f"segment: {stage}",), f"bought: {item}", *measures, reliable, words)
            if names:
                findings.setdefault(names[0], finding)
        if not findings:
            continue
        topic = next((each for each in findings if each.phrase not in said), next(iter(findings)))
        said.add(topic.phrase)
        clearest, *further = sorted(findings.values(), key=lambda finding: finding.p_value)[:3]
        name = f"{stage.capitalize()} customers" if " " not in stage else f"Customers {stage}"
        yield Segment(
            campaign=advertiser.campaign,
            name=name,
            who=f"{name}: {people:,} ({people / total:.0%}), with {orders:.1f} orders each, last {idle:.0f} days ago.",
            people=people,
            share=people / total,
            audience=Demographic(age_min=adult),
            audience_share=people / total,
            findings=(clearest, *(each for each in further if each.reliable)),
            cares_about=tuple(map(str, findings))[:5],
            angles=(Angle(topic, findings[topic]),),
            customer_segment=stage,
        )


def _as_topic(name: str | None) -> AdTopic | None:
    """None for a stock code, a fee or a name that is too long for a headline."""
    text = " ".join(_VARIANT.sub("", name or "").split()).strip(" .,")
    if len(text) < 3 or _CODE.search(text) or _NOT_GOODS.search(fold(text)) or makes_an_offer(text):
        return None
    # Platforms refuse text in capitals.
    return AdTopic(capwords(text) if text.isupper() else text, "purchase") if width(text) <= HEADLINE_LENGTH else None

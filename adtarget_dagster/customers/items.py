"""The shop's items, and those that each campaign is about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.customers.windows import read_as_of
from adtarget_dagster.errors import UserError, list_nearest
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.folding import fold
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.warehouse.engine import select_rows
from adtarget_dagster.warehouse.sql import query

_LEVELS = re.compile(r"\s*[>,|]\s*")  # in "Drinks > Coffee, Gifts"
_VARIANT = " - "  # Shopify and WooCommerce write "Espresso - 250 g"


def store_items(build: Build, own_words: Sequence[str], model: ModelSource | None) -> Outcome:
    rows = build.engine.fetch(query("customers/items", as_of=read_as_of(build.db)))
    names, categories = rows["item"].to_pylist(), rows["category"].to_pylist()
    screen = Screen.of(build, own_words, model)
    of_category, of_name = screen.topics_of(categories), screen.topics_of(names)
    topics = [of_category.get(category) or of_name.get(name) for name, category in zip(names, categories, strict=True)]
    count = build.store(rows.append_column("sensitive", pa.array(topics, pa.string())))
    sensitive = sum(map(bool, topics))
    return Outcome(summary=f"{counted(count, 'item')}, of which {sensitive:,} are sensitive.", figures={"items": count})


def store_purchases(build: Build) -> Outcome:
    rows = build.store(query("customers/purchases", as_of=read_as_of(build.db)))
    return Outcome(summary=f"{counted(rows, 'purchase')} of an item by a customer on a day.")


def store_campaign_items(
    build: Build, wishes: Sequence[tuple[str, list[str] | str | Path]], model: ModelSource
) -> Outcome:
    """Each wish is a campaign's name, with its list of items, its brief or its brief's file."""
    items = build.db.execute("select item, coalesce(category, '') from items order by item_key").fetchall()
    rows, sentences = [], []
    for campaign, wish in wishes:
        if isinstance(wish, list):
            matches = dict.fromkeys(_named(campaign, wish, items), 1.0)
        else:
            from adtarget_dagster.customers.briefs import match_brief  # loads scikit-learn

            matches = match_brief(wish, [" ".join(item) for item in items], Encoder.of(build, model))
        rows += [(campaign, key, match) for key, match in matches.items()]
        sentences.append(f"{campaign}: {counted(len(matches), 'item')}.")
    schema = {"campaign": "VARCHAR", "item_key": "INTEGER", "match": "DOUBLE"}
    build.store(query("customers/campaign_items", matches=select_rows(rows, schema)))
    return Outcome(summary=" ".join(sentences))


def _named(campaign: str, wanted: Sequence[str], items: Sequence[tuple[str, str]]) -> Iterator[int]:
    if not items:
        raise UserError(f"adtarget.toml: campaign '{campaign}' has `items`, but the orders have no column 'item'.")
    keys = _keys_by_name(tuple(items))
    for name in wanted:
        if not (found := keys.get(_comparable(name))):
            raise UserError(
                f"adtarget.toml: campaign '{campaign}' names '{name}', which is no item or category that a customer "
                "has bought. Correct the name, or describe a new product in `text`.",
                private=list_nearest(name, sorted({each for item in items for each in item if each})),
            )
        yield from found


@lru_cache(maxsize=1)
def _keys_by_name(items: Sequence[tuple[str, str]]) -> dict[str, list[int]]:
    """A name means that item if there is one. Else it means its variants, and the items of such a category."""
    own, shared = defaultdict(list), defaultdict(list)
    for key, (item, category) in enumerate(items):
        own[_comparable(item)].append(key)
        for name in {item.rpartition(_VARIANT)[0], category, *_LEVELS.split(category)} - {""}:
            shared[_comparable(name)].append(key)
    return {**shared, **own}


def _comparable(name: str) -> str:
    return " ".join(fold(name).split())

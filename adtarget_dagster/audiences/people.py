"""The table that campaigns' rules read: all that is known of each person, less contact details and sensitive traits."""

from collections.abc import Sequence

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.language.word_screen import WordScreen
from adtarget_dagster.warehouse.sql import query

MAX_ATTRIBUTES = 200


def store_people(build: Build, own_words: Sequence[str]) -> Outcome:
    found = build.engine.fetch_rows(query("audiences/attribute_types")) if build.has("contacts") else []
    screen = WordScreen(own_words)
    sensitive = [key for key, _ in found if screen.topic_of_answer(f"{key.replace('_', ' ')}:")]
    kept = [(key, kind) for key, kind in found if key not in sensitive][:MAX_ATTRIBUTES]
    attributes = [(key, f"contact_{key}" if key in build.schema else key, kind) for key, kind in kept]
    # Only the contacts file can say which further columns there are.
    build.schema = {**build.schema, **{column: kind for _, column, kind in attributes}}
    count = build.store(query("audiences/people", has=build.has, attributes=attributes))
    summary = f"{counted(count, 'person', 'people')}, with {counted(len(kept), 'further column')} from the contacts."
    return Outcome(summary=f"{summary} Left out as sensitive: {', '.join(sensitive)}." if sensitive else summary)

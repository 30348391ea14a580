"""Columns that the group's tables share."""

from adtarget_dagster.build import Column


def with_interval(name: str, stem: str, description: str) -> list[Column]:
    """A figure, and its interval's ends as `<stem>low` and `<stem>high`."""
    return [
        Column(name, "DOUBLE", description),
        Column(f"{stem}low", "DOUBLE", "The low end of its 95% interval."),
        Column(f"{stem}high", "DOUBLE", "The high end; NULL if there is none."),
    ]

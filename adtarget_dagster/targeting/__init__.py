"""Who should see a campaign: Bonomo et al.'s utility (2020), and the objectives that improve on it."""

from pathlib import Path
from typing import NamedTuple

from adtarget_dagster.settings.campaigns import Campaign

CHOOSER_INPUTS = ("profiles", "links", "tfidf", "briefs", "utility_ranking", "relevance")
"""The tables that `chooser.TargetChooser` reads."""
COUNTS_FILE = "counts-*.parquet"
"""The files of `tfidf`, in the folder of `terms`."""
NORMS_FILE, NORMS_SCHEMA = "norms.parquet", {"user_key": "INTEGER", "norm": "DOUBLE"}
"""Beside them, the Euclidean norm of each profile's counts times idf."""


class Brief(NamedTuple):
    """What a campaign is about. One of the last four is given."""

    name: str
    text: str | None
    file: Path | None
    url: str | None
    seed_users: list[str] | Path | None


class Goal(NamedTuple):
    """How a campaign's targets are chosen."""

    name: str
    k: int
    objective: str
    min_affinity: float | None

    @classmethod
    def of(cls, campaign: Campaign) -> "Goal":
        return cls(campaign.name, campaign.k, campaign.objective, campaign.min_affinity)

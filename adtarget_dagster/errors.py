"""The one error that users see, and the hints that it gives for a mistyped name."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. The message names the file, the row or key, and the remedy.

    Dagster keeps messages for good, so anything taken from a person's row goes in `private`,
    which only the terminal shows.
    """

    def __init__(self, message: str, *, private: str = "") -> None:
        super().__init__(message)
        self.private = private


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that was most likely meant."""
    return next(iter(_close_names(name, known, 1, cutoff)), None)


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    return f"Did you mean '{close}'?" if (close := nearest(name, known)) else otherwise


def list_nearest(name: str, known: Iterable[str]) -> str:
    """For names that are too many to list, and that are often typed in part."""
    return f"The nearest: {', '.join(close)}." if (close := _close_names(name, known, 5, 0.3)) else ""


def _close_names(name: str, known: Iterable[str], most: int, cutoff: float) -> list[str]:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]+", "", text.casefold())

    spelled = {letters(each): each.strip() for each in known if letters(each)}
    return [spelled[each] for each in get_close_matches(letters(name), spelled, most, cutoff)]

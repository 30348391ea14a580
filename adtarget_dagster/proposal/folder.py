"""Which file in a folder is which input."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adtarget_dagster.audiences import recognition as audiences
from adtarget_dagster.clicks import recognition as clicks
from adtarget_dagster.customers import recognition as customers
from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments import recognition as experiments
from adtarget_dagster.inputs.recognition import FileHead, InputKind, Match
from adtarget_dagster.interests import recognition as interests
from adtarget_dagster.settings.base import TABLE_SUFFIXES, matching_files
from adtarget_dagster.surveys import recognition as surveys
from adtarget_dagster.targeting import recognition as targeting

INPUTS: list[InputKind] = [
    *customers.INPUTS,
    *targeting.INPUTS,
    *interests.INPUTS,
    *surveys.INPUTS,
    *clicks.INPUTS,
    *audiences.INPUTS,
    *experiments.INPUTS,
]
MAX_FILES = 100_000
MAX_OPENED = 300

_SUFFIXES = {*TABLE_SUFFIXES, ".json", ".zip", ".dat", ".md", ".graphml", ".gml", ".edgelist", ".edges"}
_NOT_INPUTS = ("exports", "node_modules", "venv", "__pycache__")


@dataclass(frozen=True)
class Candidate:
    """A file, or files whose names differ only in their digits, that an input could take."""

    match: Match
    paths: list[Path]
    pattern: str

    @property
    def merit(self) -> tuple[int, int]:
        return self.match.evidence, sum(path.stat().st_size for path in self.paths)


@dataclass(frozen=True)
class Choice:
    """What a key is set to, and the files that this names."""

    value: str | list[str]
    paths: list[Path]


@dataclass
class Proposal:
    folder: Path
    chosen: dict[InputKind, Choice] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)
    """The other files, each with the reason."""

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def examine(folder: Path) -> Proposal:
    proposal = Proposal(folder)
    candidates = _candidates(proposal)
    present = {kind.name for kind in candidates}
    for kind in filter(candidates.__contains__, INPUTS):
        ranked = sorted(candidates[kind], key=lambda candidate: candidate.merit, reverse=True)
        if kind.needs and kind.needs not in present:
            why = f"it looks like {kind.key}, which is no use without {kind.needs.partition('.')[2]}"
        else:
            choice = proposal.chosen[kind] = _choose(proposal, kind, ranked)
            why = f"it looks like {kind.key}, but so does {choice.value}, which was chosen"
        proposal.left_out |= {path: why for candidate in ranked for path in candidate.paths}
    used = {path for choice in proposal.chosen.values() for path in choice.paths}
    proposal.left_out = {path: why for path, why in proposal.left_out.items() if path not in used}
    return proposal


def _candidates(proposal: Proposal) -> dict[InputKind, list[Candidate]]:
    series = defaultdict(list)
    for path in _walk(proposal.folder):
        series[re.sub(r"\d([-_\d]*\d)?", "[0-9]*", glob.escape(proposal.name_of(path)))].append(path)
    candidates = defaultdict(list)
    opened = 0
    for pattern, paths in series.items():
        for path in paths:
            try:
                if (opened := opened + 1) > MAX_OPENED:
                    raise UserError(f"only {MAX_OPENED} files are examined")
                matches = _recognise(FileHead(path, folders=proposal.name_of(path.parent)))
            except UserError as error:
                proposal.left_out[path] = str(error).replace(str(path), "it").rstrip(".")
                continue
            for kind, match in matches.items():
                candidates[kind].append(Candidate(match, paths if kind.files == "pattern" else [path], pattern))
            if any(kind.files == "pattern" for kind in matches):
                break  # one file speaks for the series
    return candidates


def _walk(folder: Path) -> Iterator[Path]:
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_INPUTS)
        if (count := count + len(names)) > MAX_FILES:
            raise UserError(f"{folder} holds over {MAX_FILES:,} files. Give the project a folder of its own.")
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.suffix.lower() in _SUFFIXES and path.is_file():
                yield path


def _recognise(head: FileHead) -> dict[InputKind, Match]:
    """The input that the file fits best, and any that shares its file. Raises UserError if there is none."""
    matches, errors = {}, []
    for kind in INPUTS:
        try:
            if match := kind.recognise(head):
                matches[kind] = match
        except UserError as error:
            errors.append(error)
    if not matches:
        raise errors[0] if errors else UserError("its header fits none of adtarget's inputs")
    best = max(matches, key=lambda kind: (matches[kind].evidence, len(matches[kind].headers)))
    if matches[best].problem:
        raise UserError(matches[best].problem)
    sharing = [kind for kind in matches if kind.shares_with == best.name or best.shares_with == kind.name]
    return {kind: matches[kind] for kind in (best, *sharing) if not matches[kind].problem}


def _choose(proposal: Proposal, kind: InputKind, ranked: Sequence[Candidate]) -> Choice:
    best = ranked[0]
    if kind.files == "pattern":
        alike = sorted(path for each in ranked if each.match.headers == best.match.headers for path in each.paths)
        for pattern in _patterns(proposal, alike):
            if matching_files(proposal.folder / pattern) == alike:
                return Choice(pattern, alike)
        if "[0-9]*" in best.pattern:
            return Choice(best.pattern, matching_files(proposal.folder / best.pattern))
    paths = sorted(each.paths[0] for each in ranked) if kind.files in ("list", "each") else best.paths
    names = list(map(proposal.name_of, paths))
    return Choice(names if len(names) > 1 else names[0], paths)


def _patterns(proposal: Proposal, paths: Sequence[Path]) -> list[str]:
    """Patterns that would take in tomorrow's file too, the broadest first."""
    parent = Path(os.path.commonpath([path.parent for path in paths]))
    names = [path.name for path in paths]
    suffix = _shared(re.sub(r"^.*?((\.[a-zA-Z]+)*)$", r"\1", name) for name in names)
    start = glob.escape(_shared(re.sub(r"[\d.].*", "", name) for name in names))
    by_name = [f"{start}*{suffix}"] if start and len(paths) > 1 else []
    if parent == proposal.folder:
        return by_name
    return [f"{glob.escape(proposal.name_of(parent))}/{each}" for each in (f"*{suffix}", f"**/*{suffix}", *by_name)]


def _shared(parts: Iterable[str]) -> str:
    distinct = set(parts)
    return distinct.pop() if len(distinct) == 1 else ""

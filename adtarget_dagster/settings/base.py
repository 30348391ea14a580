"""What every section of adtarget.toml shares."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from adtarget_dagster.errors import did_you_mean
from adtarget_dagster.settings.remote import remote_input

T = TypeVar("T")
Part = TypeVar("Part", bound="Section")

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".xls"}


def _in_project(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def _local_copy(given: object, info: ValidationInfo, takes_many_files: bool) -> object:
    context = info.context or {}
    remote = remote_input(
        given, info.field_name or "input", Path(context.get("folder", "")).absolute(), takes_many_files
    )
    if not remote:
        return given
    context.setdefault("remote_inputs", {})[remote.folder] = remote
    return remote.path


def _one_copy(given: object, info: ValidationInfo) -> object:
    return _local_copy(given, info, takes_many_files=False)


def _many_copies(given: object, info: ValidationInfo) -> object:
    return _local_copy(given, info, takes_many_files=True)


def _check_pattern(pattern: Path) -> Path:
    if any("**" in part and part != "**" for part in pattern.parts):
        raise ValueError("** stands for folders, so put it between slashes: logs/**/*.csv")
    return pattern


def _as_list(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


Names = Annotated[list[str], BeforeValidator(_as_list)]
"""One name, or a list of them."""
LocalPath = Annotated[Path, AfterValidator(_in_project)]
InputFile = Annotated[Path, BeforeValidator(_one_copy), AfterValidator(_in_project)]
"""A file. Like the two below, it may be a URL or a query instead, and is then the path of the local copy."""
InputPattern = Annotated[
    Path, BeforeValidator(_many_copies), AfterValidator(_in_project), AfterValidator(_check_pattern)
]
"""A file, a folder or a pattern. `matching_files` gives its files."""
InputFiles = Annotated[tuple[InputPattern, ...], BeforeValidator(_as_list)]
"""A file, a folder or a pattern, or a list of those. `find_files` gives their files."""


def matching_files(pattern: Path) -> list[Path]:
    """The files that a file, folder or pattern names now, without hidden files and Excel's lock files."""
    if pattern.is_file():
        return [pattern]
    # Only what follows the last real folder is a pattern: that folder may be called "ads [2026]".
    folder = next(each for each in (pattern, *pattern.parents) if each.is_dir())
    if folder == pattern:
        found = [path for path in folder.rglob("*") if path.suffix.lower() in TABLE_SUFFIXES]
    else:
        found = list(folder.glob(str(pattern.relative_to(folder))))
    hidden = {path for path in found for part in path.relative_to(folder).parts if part.startswith((".", "~$"))}
    return sorted(path for path in found if path.is_file() and path not in hidden)


def find_files(patterns: Iterable[Path] | None) -> list[Path]:
    """Each file once. What matches nothing is given as it is, so that reading it fails: it is not "no rows"."""
    return list(dict.fromkeys(path for pattern in patterns or () for path in matching_files(pattern) or [pattern]))


class Section(BaseModel):
    """A table of settings that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                remedy = did_you_mean(key, known, f"Known keys: {', '.join(known)}.")
                raise ValueError(f"unknown key '{key}'. {remedy}")
        return given

    def only(self, part: type[Part]) -> Part:
        """Just the keys of one of its base classes, for a table that reads no others."""
        return part.model_construct(**{key: getattr(self, key) for key in part.model_fields})


class FileSection(Section):
    """A section that names input tables."""

    columns: dict[str, str] = Field(default={}, description='Your headers for our column names: `{ user_id = "uid" }`.')
    encoding: str | None = Field(default=None, description="The files' encoding, if not UTF-8, UTF-16 or cp1252.")

    @property
    def format(self) -> "FileSection":
        """How its files are read, without the rest of the section."""
        return FileSection(columns=self.columns, encoding=self.encoding)


def required(value: T | None) -> T:
    """A section or key that a table's `when` has shown to be there."""
    assert value is not None
    return value

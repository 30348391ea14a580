"""What every section of adtarget.toml shares."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

T = TypeVar("T")


def _in_project(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


InputFile = Annotated[Path, AfterValidator(_in_project)]


class Section(BaseModel):
    """A table of settings that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                nearest = get_close_matches(key.lower(), cls.model_fields, n=1)
                remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Known keys: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key '{key}'. {remedy}")
        return given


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

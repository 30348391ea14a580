"""Inputs that lie in a database, an object store or an ad platform. Each stands for a local copy of it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from adtarget_dagster.settings.accounts import PlatformReport

COPIES = Path(".adtarget/fetched")
QUERY_FILE = "query.parquet"
LOGS = ("logs", "click_logs")
SCHEMES = ("s3", "gs", "gcs", "az", "abfs", "abfss")

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+]+)://(?P<place>.*)", re.DOTALL)


class DatabaseQuery(BaseModel):
    """`{ database = "SHOP_URL", query = "select ..." }`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    database: str = Field(pattern=r"^[A-Za-z_]\w*$")
    """The name of the environment variable that holds the address."""
    query: str = Field(pattern=r"\S")
    by_day: str | None = None
    """A column of times. Only the days whose rows have changed are then fetched."""
    allow_empty: bool = False


@dataclass(frozen=True)
class RemoteInput:
    key: str
    source: DatabaseQuery | PlatformReport | str
    folder: Path
    """Where its copy is kept."""
    path: Path
    """What the setting resolves to: a file, a folder or a pattern inside `folder`."""
    takes_many_files: bool

    @property
    def label(self) -> str:
        if isinstance(self.source, PlatformReport):
            return f"{self.source.platform.title()}'s account {self.source.account}"
        return self.source if isinstance(self.source, str) else f"the database in ${self.source.database}"


def remote_input(given: object, key: str, project: Path, takes_many_files: bool) -> RemoteInput | None:
    """None for a local path. No message repeats what was given, since that may be a secret in the wrong place."""
    source: DatabaseQuery | PlatformReport | str
    if isinstance(given, dict) and "platform" in given and key == "report":
        source = PlatformReport.model_validate(given)
        inside, identity = f"{source.platform}.csv", f"{source.platform} {source.account} {source.since}"
    elif isinstance(given, dict):
        source = _query(given, key)
        inside, identity = "*.parquet" if takes_many_files else QUERY_FILE, f"{source.database} {source.query}"
    elif isinstance(given, str) and (url := _URL.fullmatch(given)):
        inside = _place(url["scheme"].lower(), url["place"], takes_many_files)
        source = identity = f"{url['scheme'].lower()}://{url['place']}"
    else:
        return None
    folder = project / COPIES / f"{key}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"
    return RemoteInput(key, source, folder, folder / inside, takes_many_files)


def _query(given: dict[str, object], key: str) -> DatabaseQuery:
    try:
        query = DatabaseQuery.model_validate(given)
    except ValidationError:
        raise ValueError(
            'write { database = "SHOP_URL", query = "select ..." }, where SHOP_URL is the name of an environment '
            "variable that holds the address. The only other keys are by_day and allow_empty."
        ) from None
    if query.by_day and key not in LOGS:  # an order with lines on two days would pass for two overlapping exports
        raise ValueError("by_day works only for logs and click_logs. Remove it.")
    return query


def _place(scheme: str, place: str, takes_many_files: bool) -> str:
    """The URL's path within its bucket."""
    bucket, _, inside = place.partition("/")
    if scheme not in SCHEMES:
        raise ValueError(
            f"a URL must begin with {', '.join(f'{each}://' for each in SCHEMES)}. For a database, put its address "
            'in an environment variable and write { database = "SHOP_URL", query = "select ..." }.'
        )
    if ":" in bucket or re.search(r"\?[\w-]+=", inside):
        raise ValueError("give only the bucket and the path. Credentials and the endpoint come from the environment.")
    if not bucket or ".." in Path(inside).parts or inside.startswith("/"):
        raise ValueError("write the URL as s3://bucket/path.")
    if not takes_many_files and (re.search(r"[*?]|/$|^$", inside)):
        raise ValueError("this key takes one file, so give its whole URL, with no * or ?.")
    return inside

"""Pulling an ad report from its platform, as one row for each ad and day."""

import csv
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import Fetched
from adtarget_dagster.platforms import open_client
from adtarget_dagster.platforms.client import Client, PlatformError, ReportRow
from adtarget_dagster.settings.accounts import PlatformReport

DAYS_A_CALL = 31


def fetch_report(source: PlatformReport, copy: Path, timezone: str, known: dict[str, str], into: Path) -> Fetched:
    """Keep the copy's settled days, and pull the rest. The file's version is the time of its pull."""
    now, first, rows = datetime.now(ZoneInfo(timezone)), source.since, []
    if copy.name in known:
        pulled = datetime.fromisoformat(known[copy.name])
        if timedelta(0) <= now - pulled < timedelta(minutes=source.every_minutes):
            return Fetched(known)
        if rows := _read(copy):
            first = max(first, pulled.date() - timedelta(source.refresh_days))
    # By key, since a row can turn up on two pages while the figures change.
    by_day = {(row.day, row.ad_id): row for row in rows if row.day < str(first)}
    with closing(open_client(source.platform, source)) as client:
        for start in range(first.toordinal(), now.toordinal() + 1, DAYS_A_CALL):
            last = min(start + DAYS_A_CALL - 1, now.toordinal())
            by_day |= {(row.day, row.ad_id): row for row in _pull(client, start, last)}
    if not by_day:
        raise UserError(f"no ad has run since {source.since}")
    with (into / copy.name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([ReportRow._fields, *_with_latest_names([by_day[key] for key in sorted(by_day)])])
    return Fetched({copy.name: now.isoformat()})


def _read(copy: Path) -> list[ReportRow]:
    """A damaged copy counts as none."""
    try:
        with copy.open(encoding="utf-8", newline="") as file:
            return list(map(ReportRow._make, csv.reader(file)))[1:]
    except (TypeError, ValueError, csv.Error):
        return []


def _pull(client: Client, first: int, last: int) -> list[ReportRow]:
    """A span that the platform finds too large is halved."""
    try:
        return list(client.report(date.fromordinal(first), date.fromordinal(last)))
    except PlatformError as error:
        if error.fault != "too_large" or first == last:
            raise
    middle = (first + last) // 2
    return _pull(client, first, middle) + _pull(client, middle + 1, last)


def _with_latest_names(rows: list[ReportRow]) -> Iterator[ReportRow]:
    """The kept days would otherwise show a renamed ad as two."""
    campaigns = {row.campaign_id: row.campaign_name for row in rows}
    ad_sets = {row.ad_set_id: row.ad_set_name for row in rows}
    ads = {row.ad_id: row.ad_name for row in rows}
    for row in rows:
        yield row._replace(
            campaign_name=campaigns[row.campaign_id], ad_set_name=ad_sets[row.ad_set_id], ad_name=ads[row.ad_id]
        )

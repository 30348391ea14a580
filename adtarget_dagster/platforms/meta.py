"""Meta's custom audiences and Insights, through the Graph API."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache

import httpx

from adtarget_dagster.platforms.client import Client, Json, Member, PlatformError, Receipt, RemoteList, ReportRow

VERSION = "v27.0"
TOKEN_VARIABLE = "ADTARGET_META_TOKEN"

_SCHEMA = ("EMAIL", "PHONE", "FN", "LN", "ZIP", "COUNTRY")
_LIST_FIELDS = "id,name,operation_status"
_REPORT_FIELDS = (
    "campaign_id,campaign_name,adset_id,adset_name,ad_id,ad_name,impressions,results,inline_link_clicks,spend,"
    "account_currency,attribution_setting"
)
_THROTTLED = {4, 17, 613, 80000, 80003, 80004}
_FLAGGED_STATUS = 471
_FLAGGED = (
    "Meta has flagged this list as suggesting health or financial status, and blocks even removals from it. "
    "Pause the ads that use it, then ask Meta for a review or delete the list in Ads Manager."
)


class Meta(Client):
    title, host = "Meta", "https://graph.facebook.com"

    def lists(self) -> Iterator[tuple[str, RemoteList]]:
        return ((each["name"], _list(each)) for each in self._pages("customaudiences", fields=_LIST_FIELDS))

    def get_list(self, list_id: str) -> RemoteList:
        return _list(self._call("GET", f"{VERSION}/{list_id}", params={"fields": _LIST_FIELDS}))

    def create_list(self, name: str, *, with_values: bool) -> RemoteList:
        form = {"name": name, "subtype": "CUSTOM", "customer_file_source": "USER_PROVIDED_ONLY"}
        form |= {"is_value_based": "true"} if with_values else {}
        return _list(self._call("POST", self._edge("customaudiences"), data=form, repeat=False))

    def send(self, list_id: str, members: Sequence[Member], *, adding: bool, with_values: bool) -> Receipt:
        width = len(_SCHEMA) if any(each.first_name for each in members) else 2
        schema, rows = list(_SCHEMA[:width]), [_row(each)[:width] for each in members]
        if adding and with_values:
            schema.append("LOOKALIKE_VALUE")
            rows = [[*row, f"{each.value or 0:.2f}"] for row, each in zip(rows, members, strict=True)]
        form = {"payload": json.dumps({"schema": schema, "is_raw": True, "data": rows}, separators=(",", ":"))}
        # A real DELETE would carry the rows in its URL.
        reply = self._call("POST", f"{VERSION}/{list_id}/users", data=form if adding else form | {"method": "DELETE"})
        received, invalid = int(reply.get("num_received", 0)), int(reply.get("num_invalid_entries", 0))
        if received + invalid < len(rows) or invalid == len(rows) or (invalid and not adding):
            return Receipt(error=f"Meta received {received:,} of {len(rows):,} rows, and found {invalid:,} invalid.")
        return Receipt(rejected=invalid)

    def report(self, first: date, last: date) -> Iterator[ReportRow]:
        days = json.dumps({"since": str(first), "until": str(last)})
        for row in self._pages("insights", level="ad", fields=_REPORT_FIELDS, time_range=days, time_increment="1"):
            result = (row.get("results") or [{}])[0]  # what is zero is left out
            counts = result.get("values") or [{}]
            count = next((each for each in counts if "default" in each.get("attribution_windows", ())), counts[0])
            yield ReportRow(
                day=row["date_start"],
                campaign_id=row["campaign_id"],
                campaign_name=row.get("campaign_name", ""),
                ad_set_id=row["adset_id"],
                ad_set_name=row.get("adset_name", ""),
                ad_id=row["ad_id"],
                ad_name=row.get("ad_name", ""),
                impressions=row.get("impressions", "0"),
                results=count.get("value", "0"),
                link_clicks=row.get("inline_link_clicks", "0"),
                spend=row.get("spend", "0"),
                currency=row.get("account_currency", ""),
                result_type=result.get("indicator", ""),
                attribution_setting=row.get("attribution_setting", ""),
            )

    def _edge(self, name: str) -> str:
        return f"{VERSION}/act_{self.account.account}/{name}"

    def _pages(self, edge: str, **params: str) -> Iterator[Json]:
        """By cursor, since the address in `next` may hold the token."""
        while True:
            page = self._call("GET", self._edge(edge), params=params | {"limit": "500"})
            yield from page["data"]
            if "next" not in page.get("paging", {}):
                return
            params["after"] = page["paging"]["cursors"]["after"]

    def _token(self, *, renew: bool) -> str:
        if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
            raise PlatformError(f"Put a system user's token for Meta in {TOKEN_VARIABLE}.", "unauthorized")
        return token

    def _error(self, response: httpx.Response, error: Json) -> PlatformError:
        code, subcode = error.get("code"), error.get("error_subcode")
        said = f"Meta answered {response.status_code}: {error.get('error_user_msg') or error.get('message', '')}"
        if code == 190:
            return PlatformError(f"{said} Put a new token in {TOKEN_VARIABLE}.", "unauthorized")
        if code in _THROTTLED:
            return PlatformError(said, "throttled", _seconds_to_regain(response))
        match subcode:
            case 1713230:
                return PlatformError(_FLAGGED)
            case 1870090:
                return PlatformError(f"{said} Accept the custom audience terms for this account in Ads Manager.")
            case 1487534:
                return PlatformError(said, "too_large")
            case 33:
                return PlatformError(said, "not_found")
        return PlatformError(said, "transient" if error.get("is_transient") or code in (1, 2) else "refused")


def _list(audience: Json) -> RemoteList:
    is_flagged = audience.get("operation_status", {}).get("code") == _FLAGGED_STATUS
    return RemoteList(str(audience["id"]), blocked=_FLAGGED if is_flagged else None)


def _row(member: Member) -> list[str]:
    return [*member[:4], *_place(member.postcode, member.country)]


@lru_cache(maxsize=100_000)
def _place(postcode: str, country: str) -> tuple[str, ...]:
    """Meta takes a postcode only as far as a dash, and a British one as far as its sector."""
    code = re.sub(r"\s", "", postcode.lower()).partition("-")[0]
    code = re.sub(r"(?<=\d)[a-z]{2}$", "", code) if country == "GB" else code
    return tuple(text and hashlib.sha256(text.encode()).hexdigest() for text in (code, country.lower()))


def _seconds_to_regain(response: httpx.Response) -> float:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        usage = json.loads(response.headers["X-Business-Use-Case-Usage"])
        return 60 * max(each["estimated_time_to_regain_access"] for uses in usage.values() for each in uses)
    return 0

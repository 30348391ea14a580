"""Google's Customer Match, through the Data Manager API, and reports through the Google Ads API."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

import httpx

from adtarget_dagster.platforms.client import Client, Fault, Json, Member, PlatformError, Receipt, RemoteList, ReportRow

TOKEN_VARIABLE = "ADTARGET_GOOGLE_TOKEN"
DEVELOPER_TOKEN_VARIABLE = "ADTARGET_GOOGLE_DEVELOPER_TOKEN"
REPORTS_HOST, REPORTS_VERSION = "https://googleads.googleapis.com", "v26"
MEMBERSHIP = f"{540 * 86_400}s"  # the longest that Google allows

_SCOPES = ["https://www.googleapis.com/auth/datamanager", "https://www.googleapis.com/auth/adwords"]
_GRANTED = {"adUserData": "CONSENT_GRANTED", "adPersonalization": "CONSENT_GRANTED"}
# Sending such rows again would change nothing.
_FINAL = {"denied consent", "no consent", "unknown consent", "invalid format"}
_FAULTS: dict[int, Fault] = {401: "unauthorized", 404: "not_found", 409: "transient"}
_REPORT_FIELDS = (
    "segments.date, campaign.id, campaign.name, ad_group.id, ad_group.name, ad_group_ad.ad.id, ad_group_ad.ad.name, "
    "metrics.impressions, metrics.conversions, metrics.clicks, metrics.cost_micros, customer.currency_code"
)


class Google(Client):
    title, host = "Google", "https://datamanager.googleapis.com"
    reorders_for = 86_400.0
    _credentials: Any = None

    def lists(self) -> Iterator[tuple[str, RemoteList]]:
        params = {"pageSize": "1000"}
        while True:
            page = self._user_lists("GET", params=params)
            yield from ((each.get("displayName", ""), _list(each, each["id"])) for each in page.get("userLists", ()))
            if not page.get("nextPageToken"):
                return
            params["pageToken"] = page["nextPageToken"]

    def get_list(self, list_id: str) -> RemoteList:
        return _list(self._user_lists("GET", f"/{list_id}"), list_id)

    def create_list(self, name: str, *, with_values: bool) -> RemoteList:
        kind = {"uploadKeyTypes": ["CONTACT_ID"], "contactIdInfo": {"dataSourceType": "DATA_SOURCE_TYPE_FIRST_PARTY"}}
        body = {"displayName": name, "membershipDuration": MEMBERSHIP, "ingestedUserListInfo": kind}
        made = self._user_lists("POST", json=body, repeat=False)
        return _list(made, made["id"])

    def send(self, list_id: str, members: Sequence[Member], *, adding: bool, with_values: bool) -> Receipt:
        destination = {"operatingAccount": _account(self.account.account), "productDestinationId": list_id}
        if manager := self.account.manager_account:
            destination["loginAccount"] = _account(manager)
        people = [_member(each, adding) for each in members]
        body: Json = {"destinations": [destination], "audienceMembers": people, "encoding": "HEX"}
        if adding:
            body["termsOfService"] = {"customerMatchTermsOfServiceStatus": "ACCEPTED"}
        reply = self._call("POST", f"v1/audienceMembers:{'ingest' if adding else 'remove'}", json=body)
        return Receipt(pending=reply["requestId"])

    def status(self, request: str) -> Receipt:
        try:
            reply = self._call("GET", "v1/requestStatus:retrieve", params={"requestId": request})
        except PlatformError as error:
            if error.fault not in ("not_found", "refused"):
                raise
            reply = {}  # it may be too new to be known, or too old
        status = (reply.get("requestStatusPerDestination") or [{}])[0]
        outcome = status.get("requestStatus")
        if outcome not in ("SUCCESS", "PARTIAL_SUCCESS", "FAILED"):
            return Receipt(pending=request)
        counts = status.get("errorInfo", {}).get("errorCounts", ())
        errors = {
            _words(each.get("reason", ""), "PROCESSING_ERROR_REASON_"): each.get("recordCount", 0) for each in counts
        }
        ingestion = status.get("audienceMembersIngestionStatus", {}).get("userDataIngestionStatus")
        if outcome == "SUCCESS" or (outcome == "PARTIAL_SUCCESS" and ingestion and errors and errors.keys() <= _FINAL):
            rate = _words((ingestion or {}).get("uploadMatchRateRange", ""), "MATCH_RATE_RANGE_")
            return Receipt(
                rejected=sum(map(int, errors.values())), match_rate=f"{rate}%" if rate[-1:].isdigit() else None
            )
        return Receipt(error=f"Google did not carry out all of a request: {', '.join(errors) or 'no reason given'}.")

    def report(self, first: date, last: date) -> Iterator[ReportRow]:
        path = f"{REPORTS_VERSION}/customers/{self.account.account}/googleAds:search"
        body = {"query": f"SELECT {_REPORT_FIELDS} FROM ad_group_ad WHERE segments.date BETWEEN '{first}' AND '{last}'"}
        optional = {
            "developer-token": os.environ.get(DEVELOPER_TOKEN_VARIABLE, "").strip(),
            "login-customer-id": self.account.manager_account,
        }
        headers = {name: value for name, value in optional.items() if value}
        while True:
            page = self._call("POST", path, host=REPORTS_HOST, json=body, headers=headers)
            yield from map(_report_row, page.get("results", ()))
            if not page.get("nextPageToken"):
                return
            body["pageToken"] = page["nextPageToken"]

    def _user_lists(self, method: str, suffix: str = "", **request: Any) -> Json:
        accounts, manager = "accountTypes/GOOGLE_ADS/accounts", self.account.manager_account
        headers = {"login-account": f"{accounts}/{manager}"} if manager else {}
        return self._call(method, f"v1/{accounts}/{self.account.account}/userLists{suffix}", headers=headers, **request)

    def _can_renew(self) -> bool:
        return self._credentials is not None

    def _token(self, *, renew: bool) -> str:
        if token := os.environ.get(TOKEN_VARIABLE, "").strip():
            return token
        from google.auth import default
        from google.auth.exceptions import GoogleAuthError, TransportError
        from google.auth.transport.requests import Request

        try:
            self._credentials = self._credentials or default(_SCOPES)[0]
            if renew or not self._credentials.valid:
                self._credentials.refresh(Request())
        except GoogleAuthError as error:  # its message may quote the credentials
            raise PlatformError(
                f"Google's default credentials gave no token ({type(error).__name__}). Name a credentials file in "
                f"GOOGLE_APPLICATION_CREDENTIALS, or put a token in {TOKEN_VARIABLE}.",
                "transient" if isinstance(error, TransportError) else "unauthorized",
            ) from None
        return self._credentials.token

    def _call_once(self, method: str, url: str, token: str, headers: Json | None = None, **request: Any) -> Json:
        if project := getattr(self._credentials, "quota_project_id", None):  # a person's credentials need it
            headers = (headers or {}) | {"x-goog-user-project": project}
        return super()._call_once(method, url, token, headers, **request)

    def _error(self, response: httpx.Response, error: Json) -> PlatformError:
        details = error.get("details", ())
        faults = [
            fault for each in details for fault in (each, *each.get("fieldViolations", ()), *each.get("errors", ()))
        ]
        reasons = dict.fromkeys(filter(None, (each.get("reason") or each.get("message") for each in faults)))
        said = " ".join([f"Google answered {response.status_code}:", error.get("message", ""), *list(reasons)[:3]])
        fault = _FAULTS.get(response.status_code, "refused")
        return PlatformError(f"{said} Renew your credentials." if fault == "unauthorized" else said, fault)


def _account(number: str) -> Json:
    return {"accountType": "GOOGLE_ADS", "accountId": number}


def _list(user_list: Json, list_id: str) -> RemoteList:
    rate = user_list.get("ingestedUserListInfo", {}).get("contactIdInfo", {}).get("matchRatePercentage")
    lifetime = min(
        float(each.removesuffix("s")) for each in (MEMBERSHIP, user_list.get("membershipDuration", MEMBERSHIP))
    )
    return RemoteList(str(list_id), f"{rate}%" if rate else None, lifetime)


def _member(member: Member, adding: bool) -> Json:
    details = (("emailAddress", member.email), ("phoneNumber", member.phone))
    identifiers: list[Json] = [{key: value} for key, value in details if value]
    if member.first_name:
        names = {"givenName": member.first_name, "familyName": member.last_name}
        identifiers.append({"address": names | {"regionCode": member.country, "postalCode": member.postcode}})
    person: Json = {"userData": {"userIdentifiers": identifiers}}
    return person | {"consent": _GRANTED} if adding and member.consent else person


def _words(constant: str, prefix: str) -> str:
    return constant.removeprefix(prefix).replace("_", " ").lower()


def _report_row(row: Json) -> ReportRow:
    ad, metrics = row["adGroupAd"]["ad"], row.get("metrics", {})  # what is zero may be left out
    return ReportRow(
        day=row["segments"]["date"],
        campaign_id=row["campaign"]["id"],
        campaign_name=row["campaign"].get("name", ""),
        ad_set_id=row["adGroup"]["id"],
        ad_set_name=row["adGroup"].get("name", ""),
        ad_id=f"{row['adGroup']['id']}~{ad['id']}",  # Google may use one ad in several groups
        ad_name=ad.get("name") or f"Ad {ad['id']}",  # search ads have none
        impressions=metrics.get("impressions", "0"),
        results=f"{metrics.get('conversions', 0):.4f}",
        link_clicks=metrics.get("clicks", "0"),
        spend=f"{Decimal(metrics.get('costMicros', 0)).scaleb(-6):f}",
        currency=row["customer"]["currencyCode"],
        result_type="conversions",
        attribution_setting="",
    )

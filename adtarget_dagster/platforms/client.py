"""What every platform's client does, and the retries that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from time import sleep
from typing import Any, Literal, NamedTuple, NoReturn

import httpx

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.accounts import AdAccount

ATTEMPTS = 6
MAX_WAIT_SECONDS = 120  # a longer throttle is left to the next sync
TIMEOUT_SECONDS = 120

Json = dict[str, Any]
Fault = Literal["transient", "throttled", "unauthorized", "not_found", "too_large", "refused"]


class PlatformError(UserError):
    """A call that failed. Its message holds no token and no hash."""

    def __init__(self, message: str, fault: Fault = "refused", wait: float = 0) -> None:
        super().__init__(message)
        self.fault, self.wait = fault, wait


class _Reply(Json):
    def __missing__(self, key: str) -> NoReturn:
        raise PlatformError(f"The platform's reply has no `{key}`. Its API may have changed.")


class Member(NamedTuple):
    """Hashes in hex, but for the postcode and the country. What is absent is empty."""

    email: str
    phone: str
    first_name: str
    last_name: str
    postcode: str
    country: str
    value: float | None
    consent: bool


class RemoteList(NamedTuple):
    id: str
    match_rate: str | None = None
    lifetime: float | None = None  # seconds after which the platform drops a member
    blocked: str | None = None  # why it takes no changes


class Receipt(NamedTuple):
    """What became of a batch."""

    pending: str | None = None  # the request to ask about later
    error: str | None = None
    rejected: int = 0  # rows that the platform will never take
    match_rate: str | None = None


class ReportRow(NamedTuple):
    """One ad on one day, under headers that the reader of exported reports knows."""

    day: str
    campaign_id: str
    campaign_name: str
    ad_set_id: str
    ad_set_name: str
    ad_id: str
    ad_name: str
    impressions: str
    results: str
    link_clicks: str
    spend: str
    currency: str
    result_type: str
    attribution_setting: str


class Client(ABC):
    """A connection to one ad account."""

    title: str
    host: str
    batch_size = 10_000
    reorders_for = 0.0  # seconds during which a call may be applied after a later one

    def __init__(self, account: AdAccount) -> None:
        self.account = account
        self.lost_replies = 0  # calls that may or may not have been carried out
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=not account.base_url)

    def close(self) -> None:
        self._http.close()

    @abstractmethod
    def lists(self) -> Iterator[tuple[str, RemoteList]]:
        """The account's lists, with their names."""

    @abstractmethod
    def get_list(self, list_id: str) -> RemoteList: ...

    @abstractmethod
    def create_list(self, name: str, *, with_values: bool) -> RemoteList:
        """It calls only once, since a repeat could make a second list."""

    @abstractmethod
    def send(self, list_id: str, members: Sequence[Member], *, adding: bool, with_values: bool) -> Receipt: ...

    @abstractmethod
    def report(self, first: date, last: date) -> Iterator[ReportRow]: ...

    def status(self, request: str) -> Receipt:
        """Of a request whose receipt was pending."""
        return Receipt()

    @abstractmethod
    def _token(self, *, renew: bool) -> str: ...

    @abstractmethod
    def _error(self, response: httpx.Response, error: Json) -> PlatformError: ...

    def find_list(self, list_id: str) -> RemoteList | None:
        """None only if the account can be read and lacks it: losing access looks the same as a deletion."""
        try:
            return self.get_list(list_id)
        except PlatformError as error:
            if error.fault != "not_found":
                raise
        return next((each for _, each in self.lists() if each.id == list_id), None)

    def ensure_list(self, name: str, *, with_values: bool) -> RemoteList:
        """Look before each try, since a creation whose reply was lost may have worked."""
        attempt = 0
        while not (found := next((each for named, each in self.lists() if named == name), None)):
            try:
                return self.create_list(name, with_values=with_values)
            except PlatformError as error:
                _wait_or_raise(error, attempt := attempt + 1)
        return found

    def _call(self, method: str, path: str, *, host: str = "", repeat: bool = True, **request: Any) -> Json:
        url, attempt, renew = f"{self.account.base_url or host or self.host}/{path}", 0, False
        while True:
            token = self._token(renew=renew)
            try:
                return self._call_once(method, url, token, **request)
            except PlatformError as error:
                if renew := error.fault == "unauthorized" and not renew and self._can_renew():
                    continue
                error.args = (re.sub(r"[0-9a-fA-F]{64}", "…", str(error).replace(token, "***")),)
                _wait_or_raise(error, attempt := attempt + 1 if repeat else ATTEMPTS)

    def _can_renew(self) -> bool:
        return False

    def _call_once(self, method: str, url: str, token: str, headers: Json | None = None, **request: Any) -> Json:
        if not re.fullmatch(r"[!-~]+", token):  # httpx would quote it in its own error
            raise PlatformError(f"The token for {self.title} holds a space or an odd character.", "unauthorized")
        headers = (headers or {}) | {"Authorization": f"Bearer {token}"}
        try:
            response = self._http.request(method, url, headers=headers, **request)
        except httpx.RequestError as error:
            self.lost_replies += not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise PlatformError(f"{self.title} did not answer ({type(error).__name__}).", "transient") from None
        body = None
        with suppress(ValueError):
            body = response.json(object_hook=_Reply)
        details = body.get("error") if isinstance(body, dict) else None
        if response.is_success and isinstance(body, dict) and not details:
            return body
        failure = self._error(response, details if isinstance(details, dict) else {})
        if response.is_server_error or (response.is_success and not details):
            self.lost_replies += 1
            failure.fault = "transient" if failure.fault == "refused" else failure.fault
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            failure.fault = "throttled"
        with suppress(KeyError, ValueError):
            failure.wait = max(failure.wait, float(response.headers["Retry-After"]))
        raise failure


def _wait_or_raise(error: PlatformError, attempt: int) -> None:
    if error.fault not in ("transient", "throttled") or attempt >= ATTEMPTS or error.wait > MAX_WAIT_SECONDS:
        raise error from None
    # Quotas are by the minute, so a throttle that names no time gets more than a minute in all.
    sleep(error.wait or 2**attempt * (2 if error.fault == "throttled" else 0.5))

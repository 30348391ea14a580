"""Meta's and Google's APIs on loopback, with faults on demand.

Requests are checked against the vendors' own packages: Google's protobuf messages, and the parameters that Meta's SDK
declares. Google's replies go through its messages too, so they have its real field names.
"""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "token-that-must-not-leak"
PAGE = 2


class Refusal(Exception):
    def __init__(self, status, headers=None, **error):
        self.status, self.headers, self.error = status, headers or {}, error


@dataclass
class RemoteList:
    platform: str
    name: str
    settings: dict
    rows: dict = field(default_factory=dict)  # by address, else number
    ever: set = field(default_factory=set)  # every hash that was sent as an addition
    flagged: bool = False

    def apply(self, rows, adding):
        """A removal takes off whoever has any of its identifiers."""
        if adding:
            self.rows |= {row["email"] or row["phone"]: row for row in rows}
            return
        named = {row[key] for row in rows for key in ("email", "phone")} - {""}
        self.rows = {key: row for key, row in self.rows.items() if named.isdisjoint((row["email"], row["phone"]))}

    @property
    def pairs(self):
        return {(row["email"], row["phone"]) for row in self.rows.values()}


@cache
def meta_parameters(edge):
    from facebook_business.adobjects.adaccount import AdAccount
    from facebook_business.adobjects.customaudience import CustomAudience

    call = {
        "customaudiences": AdAccount("act_1").create_custom_audience,
        "insights": AdAccount("act_1").get_insights,
        "users": CustomAudience("1").create_user,
    }[edge]
    return call(pending=True)._param_checker


def check_meta(edge, given):
    from facebook_business.adobjects.adsinsights import AdsInsights

    checker = meta_parameters(edge)
    for name in given.keys() - {"method", "fields", "limit", "after"}:
        assert checker.is_valid_key(name), name
        assert given[name] in checker._enum_data.get(checker.get_type(name), [given[name]]), name
    assert all(hasattr(AdsInsights.Field, name) for name in given.get("fields", "spend").split(","))


def through(message, body):
    """Parsing fails on an unknown field or value."""
    from google.ads import datamanager_v1

    kind = getattr(datamanager_v1, message)
    parsed = kind.from_json(json.dumps(body))
    return json.loads(kind.to_json(parsed, use_integers_for_enums=False, always_print_fields_with_no_presence=False))


class Platforms(HTTPServer):
    """`faults` holds what happens to the next writes: None, or one of the cases in `serve`."""

    def __init__(self, *, strict=True):
        super().__init__(("127.0.0.1", 0), Handler)
        self.strict, self.token = strict, TOKEN
        self.lists, self.faults, self.writes, self.complaints = {}, deque(), [], []
        self.calls, self.on_write = 0, lambda: None
        self.google_is_late, self.queued, self.statuses = False, [], {}
        self.report, self.report_spans, self.longest_span = [], [], None
        self._ids = count(1000)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, platform):
        return f"http://127.0.0.1:{self.server_port}/{platform}"

    def settings(self, *platforms):
        return "".join(f'[destinations.{name}]\naccount = "123"\nbase_url = "{self.url(name)}"\n' for name in platforms)

    def list_of(self, platform, campaign="beans"):
        [found] = [
            each for each in self.lists.values() if each.platform == platform and each.name.split()[0] == campaign
        ]
        return found

    def finish_google(self):
        """Carry out the late requests, the last first."""
        while self.queued:
            self.queued.pop()()

    def serve(self, method, path, given, headers):
        self.calls += 1
        platform, _, path = path[1:].partition("/")
        if platform == "oauth":
            return {"access_token": self.token, "expires_in": 3600}
        if headers["Authorization"] != f"Bearer {self.token}":
            said = f"{headers['Authorization']} has expired."
            raise Refusal(400, code=190, message=said) if platform == "meta" else Refusal(401, message=said)
        is_write = method == "POST" and "googleAds" not in path
        fault = self.faults.popleft() if is_write and self.faults else None
        match fault, platform:
            case "down", _:
                raise Refusal(503, code=2, message="Try again.")
            case "throttle" | "long throttle", "meta":
                usage = {"123": [{"estimated_time_to_regain_access": 1 if fault == "throttle" else 45}]}
                raise Refusal(400, {"X-Business-Use-Case-Usage": json.dumps(usage)}, code=80003, message="Too many.")
            case "throttle" | "long throttle", "google":
                raise Refusal(429, {"Retry-After": "60" if fault == "throttle" else "2700"}, message="Quota.")
        reply = getattr(self, platform)(method, path, given, fault == "partial")
        if is_write:
            self.on_write()
        return None if fault == "lost reply" else reply

    def meta(self, method, path, given, partly):
        version, node, edge = [*path.split("/"), None][:3]
        assert version == "v27.0"
        if self.strict and edge and (method, edge) != ("GET", "customaudiences"):
            check_meta(edge, given)
        if edge == "insights":
            days = json.loads(given["time_range"])
            return self._meta_page(self._report("meta", days["since"], days["until"]), given)
        if edge == "customaudiences" and method == "POST":
            return {"id": self._create("meta", given["name"], given)}
        if edge == "customaudiences":
            return self._meta_page([{"id": key, "name": each.name} for key, each in self._of("meta")], given)
        if not (found := self.lists.get(node)):
            raise Refusal(400, code=100, error_subcode=33, message="No such object.")
        if not edge:
            return {"id": node, "name": found.name, "operation_status": {"code": 471 if found.flagged else 200}}
        if found.flagged:
            raise Refusal(400, code=100, error_subcode=1713230, message="Flagged.")
        payload, adding = json.loads(given["payload"]), given.get("method") != "DELETE"
        schema = [key.lower() for key in payload["schema"]]
        assert payload["is_raw"] and ("lookalike_value" in schema) == (adding and "is_value_based" in found.settings)
        if self.strict:
            from facebook_business.adobjects.customaudience import CustomAudience

            assert all(hasattr(CustomAudience.Schema.MultiKeySchema, key) for key in {*schema} - {"lookalike_value"})
        rows = self._receive(found, [dict(zip(schema, row, strict=True)) for row in payload["data"]], adding, partly)
        found.apply(rows, adding)
        return {"audience_id": node, "num_received": len(rows), "num_invalid_entries": 0}

    def google(self, method, path, given, partly):
        check = through if self.strict else lambda message, body: body
        if path == "v26/customers/123/googleAds:search":
            rows, start = (
                self._report("google", *re.findall(r"'(.*?)'", given["query"])),
                int(given.get("pageToken", 0)),
            )
            return {"results": rows[start : start + PAGE]} | self._next(rows, start)
        if path == "v1/requestStatus:retrieve":
            status = self.statuses.get(given["requestId"], {"requestStatus": "PROCESSING"})
            return check("RetrieveRequestStatusResponse", {"requestStatusPerDestination": [status]})
        if found := re.fullmatch(r"v1/accountTypes/GOOGLE_ADS/accounts/\d+/userLists/?(\d*)", path):
            if method == "POST":
                return {"id": self._create("google", check("UserList", given)["displayName"], given)}
            lists, start = (
                [each.settings | {"id": key} for key, each in self._of("google")],
                int(given.get("pageToken", 0)),
            )
            if not found[1]:
                return check(
                    "ListUserListsResponse", {"userLists": lists[start : start + PAGE]} | self._next(lists, start)
                )
            if found[1] not in self.lists:
                raise Refusal(404, message="No such list.")
            return check("UserList", next(each for each in lists if each["id"] == found[1]))
        adding = {"v1/audienceMembers:ingest": True, "v1/audienceMembers:remove": False}[path]
        check("IngestAudienceMembersRequest" if adding else "RemoveAudienceMembersRequest", given)
        assert given["encoding"] == "HEX" and "consent" not in given and ("termsOfService" in given) == adding
        found = self.lists[given["destinations"][0]["productDestinationId"]]
        rows = self._receive(found, list(map(_google_row, given["audienceMembers"])), adding, partly)
        request = f"request-{next(self._ids)}"

        def carry_out():
            found.apply(rows, adding)
            rate = {"userDataIngestionStatus": {"uploadMatchRateRange": "MATCH_RATE_RANGE_61_TO_70"}}
            errors = {"errorCounts": [{"reason": "PROCESSING_ERROR_REASON_INTERNAL_ERROR", "recordCount": "1"}]}
            self.statuses[request] = (
                {"requestStatus": "PARTIAL_SUCCESS", "errorInfo": errors} if partly else {"requestStatus": "SUCCESS"}
            )
            self.statuses[request] |= {"audienceMembersIngestionStatus": rate} if adding else {}

        self.queued.append(carry_out) if self.google_is_late else carry_out()
        return {"requestId": request}

    def _receive(self, remote, rows, adding, partly):
        assert 0 < len(rows) <= 10_000
        self.writes.append((remote.platform, "add" if adding else "remove", len(rows)))
        if self.strict:
            hashes = {row[key] for row in rows for key in ("email", "phone")} - {""}
            assert all(re.fullmatch("[0-9a-f]{64}", each) for each in hashes)
            remote.ever |= hashes if adding else set()
        return rows[: len(rows) // 2] if partly else rows

    def _create(self, platform, name, settings):
        self.lists[key := str(next(self._ids))] = RemoteList(platform, name, settings)
        return key

    def _of(self, platform):
        return [(key, each) for key, each in self.lists.items() if each.platform == platform]

    def _report(self, platform, first, last):
        rows = [row for day, row in self.report if first <= day <= last]
        if self.longest_span and len(rows) > self.longest_span:
            raise Refusal(400, code=100, error_subcode=1487534, message="Too much data.")
        self.report_spans.append((first, last))
        return rows

    def _meta_page(self, rows, given):
        start = int(given.get("after", 0))
        more = {"next": f"{self.url('meta')}?access_token={TOKEN}"} if self._next(rows, start) else {}
        return {"data": rows[start : start + PAGE], "paging": {"cursors": {"after": str(start + PAGE)}} | more}

    @staticmethod
    def _next(rows, start):
        return {"nextPageToken": str(start + PAGE)} if start + PAGE < len(rows) else {}


def _google_row(member):
    given = {key: value for each in member["userData"]["userIdentifiers"] for key, value in each.items()}
    details = {"email": given.get("emailAddress", ""), "phone": given.get("phoneNumber", "")}
    return details | {"address": given.get("address"), "consent": member.get("consent")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = self.headers.get("Content-Type") == "application/json"
        given = dict(parse_qsl(url.query)) | (json.loads(body) if is_json else dict(parse_qsl(body)))
        try:
            assert TOKEN not in self.path
            status, headers, reply = 200, {}, self.server.serve(self.command, url.path, given, self.headers)
        except Refusal as refusal:
            status, headers, reply = refusal.status, refusal.headers, {"error": refusal.error}
        except Exception as error:
            self.server.complaints.append(f"{url.path}: {error!r}")
            status, headers, reply = 400, {}, {"error": {"message": repr(error)}}
        if reply is not None:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass

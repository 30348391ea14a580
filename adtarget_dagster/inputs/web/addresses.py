"""Which URLs may be fetched. Profiles' links come from strangers, and must not reach a private network."""

import re
from collections.abc import Collection, Sequence
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # early releases of Python 3.11 call most of it global
_SCHEME = re.compile(r"[a-z][a-z0-9+.\-]*:(?!\d+(/|$))", re.IGNORECASE)


class Unfetchable(Exception):
    """A page cannot be had. The message is the reason, fit to show beside its URL."""


class Withdrawn(Unfetchable):
    """A page was deleted or barred by its owner, so its earlier text may no longer be used."""


def parse_url(link: str) -> httpx.URL:
    """An http(s) URL without its fragment. A bare example.com/page is taken for https."""
    link = link.strip()
    try:
        url = httpx.URL(link if _SCHEME.match(link) else f"https://{link.removeprefix('//')}")
        if url.scheme not in ("http", "https"):
            raise Unfetchable("not an http(s) link")
        if not re.fullmatch(rb"[\w.:\-]+", url.raw_host) or not url.host or not _is_port(url.port):
            raise Unfetchable("malformed link")
    except (httpx.InvalidURL, ValueError):
        raise Unfetchable("malformed link") from None
    if url.userinfo:
        raise Unfetchable("the link holds a user name or password")
    return url.copy_with(fragment=None, raw_path=url.raw_path)


def _is_port(port: int | None) -> bool:
    return port is None or 0 < port < 2**16


def may_connect(host: str, addresses: Sequence[str], allowed_hosts: Collection[str] = ()) -> bool:
    """Is the host allowed by name, or is every address that it resolves to public?"""
    return host.lower() in {name.lower() for name in allowed_hosts} or all(map(is_public, addresses))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if wrapped := ip.ipv4_mapped or ip.sixtofour or (ip in _NAT64 and ip_address(ip.packed[-4:])):
            return is_public(str(wrapped))
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS

"""The address rule is a pure function: nothing here connects or looks a name up."""

import pytest

from adtarget_dagster.inputs.web.addresses import Unfetchable, is_public, may_connect, parse_url

PUBLIC, PRIVATE = "93.184.215.14", "10.1.2.3"


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_public_addresses_pass(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "0.0.0.0", PRIVATE, "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.99"],
        *["224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fec0::1", "fd00::1", "ff0e::1", "2001::1"],
        *[f"::ffff:{PRIVATE}", f"::{PRIVATE}", f"64:ff9b::{PRIVATE}", "2002:a01:203::1"],
    ],
)
def test_other_addresses_do_not(address):
    assert not is_public(address)


def test_one_private_address_bars_a_host_unless_it_is_allowed_by_name():
    assert may_connect("shop.test", [PUBLIC])
    assert not may_connect("shop.test", [PUBLIC, PRIVATE])
    assert may_connect("shop.test", [PRIVATE], ["Shop.test"])
    assert not may_connect("shop.test.other.test", [PRIVATE], ["shop.test"])


@pytest.mark.parametrize(
    ("link", "url"),
    [
        (" shop.test/a#top ", "https://shop.test/a"),
        ("shop.test:8080", "https://shop.test:8080/"),
        ("HTTP://Shop.test/a b?c=é", "http://shop.test/a%20b?c=%C3%A9"),
        ("https://bücher.test", "https://xn--bcher-kva.test/"),
    ],
)
def test_links_as_people_type_them(link, url):
    assert str(parse_url(link)) == url


@pytest.mark.parametrize(
    "link",
    [
        *["file:///notes.txt", "ftp://shop.test", "mailto:a@shop.test", "http://a:b@shop.test", "http://", "no link"],
        *["http://[oops", "http://shop.test:99999", "http://shop.test:0", "http://xn--", "http://shop.test/\n."],
    ],
)
def test_anything_else_is_refused(link):
    with pytest.raises(Unfetchable):
        parse_url(link)

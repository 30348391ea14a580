import pytest

from adtarget_dagster.surveys.ads.checks import find_fault
from adtarget_dagster.surveys.ads.wording import CUSTOMER_OPENERS


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Free delivery over $30!", None),
        ("Fresh and gluten-free", None),
        ("Free delivery", "an invented offer"),
        ("Free delivery over $300", "an invented offer"),
        ("Roasted in 2 days", "an invented number or address"),
        ("Go to evil.example", "an invented number or address"),
        ("Award-winning beans", "an invented claim"),
        ("Next-day delivery", "an invented claim"),
        ("Beans for busy moms", "a personal attribute"),
        ("LOVE beans", "a duplicate"),
        ("東京の新しい喫茶店めぐりをしよう", "too long or empty"),
        ("Two\nlines", "too long or empty"),
        ("...", "too long or empty"),
    ],
)
def test_a_draft_is_refused_with_its_fault(text, fault):
    assert find_fault(text, 30, ["Free delivery over $30", "Fresh beans."], {"lovebeans"}) == fault


@pytest.mark.parametrize("opener", CUSTOMER_OPENERS.values())
def test_each_opener_for_customers_passes_the_checks(opener):
    assert find_fault(opener.format(topic="x" * 30), 90, [], []) is None

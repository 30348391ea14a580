from datetime import UTC, datetime, timedelta

import pytest

from adtarget_dagster.remote.fetching import fetch_inputs

TODAY = datetime.now(UTC).date()


def meta_row(day, ad, name, results):
    result = {"indicator": "actions:offsite_conversion.fb_pixel_purchase"}
    result |= {"values": [{"attribution_windows": ["default"], "value": str(results)}]} if results else {}
    names = {"campaign_id": "1", "campaign_name": "Spring", "adset_id": "2", "adset_name": "All", "ad_id": ad}
    figures = {"impressions": "1000", "spend": "12.5", "inline_link_clicks": "30", "results": [result]}
    return names | figures | {"date_start": day, "ad_name": name, "account_currency": "EUR"}


def google_row(day, ad, name, results):
    metrics = {"impressions": "1000", "costMicros": "12500000", "clicks": "30"}
    metrics |= {"conversions": results} if results else {}
    names = {"campaign": {"id": "1", "name": "Spring"}, "adGroup": {"id": "2", "name": "All"}}
    rest = {"adGroupAd": {"ad": {"id": ad, "name": name}}, "customer": {"currencyCode": "EUR"}}
    return names | rest | {"segments": {"date": day}, "metrics": metrics}


def configure(project, platforms, platform, more=""):
    source = f'platform = "{platform}", account = "123", since = {TODAY - timedelta(40)}, refresh_days = 3{more}'
    project.configure(f'[ad_results]\nreport = {{ {source}, base_url = "{platforms.url(platform)}" }}')


def run_ads(platforms, row, ads):
    days = [str(TODAY - timedelta(ago)) for ago in (39, 20, 2, 1)]
    platforms.report = [(day, row(day, *ad)) for day in days for ad in ads]


def pull(project):
    plan = project.plan()
    return fetch_inputs(plan.project, plan.settings)


def results(project):
    project.build("variant_results")
    return project.rows("select variant, impressions, results, spend from variant_results order by 1")


@pytest.mark.parametrize(("platform", "row"), [("meta", meta_row), ("google", google_row)])
def test_a_report_is_paged_and_only_its_recent_days_are_pulled_again(project, platforms, platform, row):
    configure(project, platforms, platform, ", every_minutes = 0")
    run_ads(platforms, row, [("7", "Blue", 2), ("8", "Red", 0)])
    assert not pull(project)
    assert results(project) == [["Blue", 4000, 8, 50], ["Red", 4000, 0, 50]]

    run_ads(platforms, row, [("7", "Navy", 5), ("8", "Red", 0)])
    platforms.report_spans.clear()
    assert not pull(project)
    assert set(platforms.report_spans) == {(str(TODAY - timedelta(3)), str(TODAY))}
    assert results(project) == [["Navy", 4000, 2 + 2 + 5 + 5, 50], ["Red", 4000, 0, 50]]

    platforms.token = "a newer one"
    assert "`report` was not fetched" in str(pull(project)[0])
    assert results(project)[0][2] == 14


def test_too_large_a_span_is_halved_and_a_fresh_copy_is_not_pulled_again(project, platforms):
    configure(project, platforms, "meta")
    run_ads(platforms, meta_row, [("7", "Blue", 2), ("8", "Red", 1)])
    platforms.longest_span = 2
    assert not pull(project)
    calls = platforms.calls
    assert not pull(project) and platforms.calls == calls
    assert results(project) == [["Blue", 4000, 8, 50], ["Red", 4000, 4, 50]]

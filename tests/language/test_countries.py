from adtarget_dagster.language.countries import country_code


def test_a_country_is_read_from_its_code_or_name():
    names = ["de", "UK", "U.S.A.", "United States", "Deutschland", "Mexico", "日本", "South Korea", "n/a", None]
    assert list(map(country_code, names)) == ["DE", "GB", "US", "US", "DE", "MX", "JP", "KR", None, None]

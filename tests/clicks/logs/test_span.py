from datetime import date

import pytest

from adtarget_dagster.clicks.logs import span
from adtarget_dagster.settings.clicks import Clicks


@pytest.mark.parametrize(
    "write",
    [
        lambda log, path: log.to_csv(path),
        lambda log, path: log.sample(frac=1, random_state=0).to_csv(path),
        lambda log, path: log[::-1].to_csv(path, encoding="utf-16", sep="\t", lineterminator="\r\n"),
        lambda log, path: log.to_json(path, orient="records", lines=True, date_format="iso"),
    ],
)
def test_the_ends_of_a_long_text_give_its_days(tmp_path, make_log, monkeypatch, write):
    monkeypatch.setattr(span, "_END_BYTES", 3000)
    monkeypatch.setattr(span, "MAX_BYTES", 6000)
    write(make_log([1, 2, 3], rows=200), path := tmp_path / "log")
    assert span.peek_span([path], Clicks(logs="unused"), "UTC") == [date(2026, 3, 1), date(2026, 3, 3)]


def test_other_files_are_read_whole_up_to_a_limit(tmp_path, make_log, monkeypatch):
    monkeypatch.setattr(span, "_END_BYTES", 10)
    make_log([2]).to_parquet(tmp_path / "a.parquet")
    make_log([5]).to_csv(tmp_path / "b.csv.gz")
    (tmp_path / "c.csv").write_text("[{}]")
    files = sorted(tmp_path.iterdir())
    assert span.peek_span(files, Clicks(logs="unused"), "UTC") == [date(2026, 3, 2), date(2026, 3, 5)]
    monkeypatch.setattr(span, "MAX_BYTES", 100)
    assert span.peek_span(files, Clicks(logs="unused"), "UTC") == []

"""How `adtarget init` tells an ad report."""

from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match


# STARTER: use the report's own reader.
def _report(head: FileHead) -> Match | None:
    names = [name for name in head.columns if "?" not in name]
    measures = ("impressions|impr", "results|clicks|conversions")
    return Match(Evidence.CERTAIN) if all(any(mentions(name, each) for name in names) for each in measures) else None


INPUTS = [InputKind("ad_results", "report", "as the ad platform exported it", _report)]

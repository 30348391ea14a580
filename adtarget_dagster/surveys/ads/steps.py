"""Building the tables of segments and ads, and their findings in sentences."""

from collections.abc import Sequence

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.settings.surveys import AdCopy, CopyEndpoint, SurveyTopics
from adtarget_dagster.surveys.ads import Advertiser
from adtarget_dagster.surveys.ads.customers import customer_segments, stage_favorites
from adtarget_dagster.surveys.ads.endpoint import Endpoint
from adtarget_dagster.surveys.ads.pitch import Pitch
from adtarget_dagster.surveys.ads.segment import Segment, load_segments, save_segments
from adtarget_dagster.surveys.ads.sheets import Ad, suits_google, write_sheets
from adtarget_dagster.surveys.ads.variants import TEMPLATE, ModelWriter, write_ads
from adtarget_dagster.surveys.answers import is_english
from adtarget_dagster.surveys.responses import Responses
from adtarget_dagster.surveys.segments import SurveySegments


def store_survey_segments(
    build: Build,
    survey: SurveyTopics,
    advertisers: Sequence[Advertiser],
    own_words: Sequence[str],
    adult: int,
    source: ModelSource,
) -> Outcome:
    responses, encoder = Responses.load(build.folder_of("survey_answers")), Encoder.of(build, source)
    found = SurveySegments(responses, survey, encoder, Screen(own_words, encoder).topics_of_answers, adult)
    segments = [segment for pitch in _pitches(build, advertisers) for segment in found.for_campaign(pitch)]
    return _store(build, segments, "No group's answers differ enough from the others' to address it apart.")


def store_customer_segments(build: Build, advertisers: Sequence[Advertiser], adult: int) -> Outcome:
    listed = (
        build.db.sql("select distinct campaign from campaign_items").fetchall() if build.has("campaign_items") else []
    )
    only_listed = bool(listed) and all((each.campaign,) in listed for each in advertisers)
    stage_favorites(build.db, only_listed=only_listed)
    segments = [
        segment
        for pitch in _pitches(build, advertisers)
        for segment in customer_segments(build.db, pitch, adult, has_items=(pitch.advertiser.campaign,) in listed)
    ]
    return _store(build, segments, "No segment has a favorite among the items that an ad could name.")


def store_variants(
    build: Build,
    copy: AdCopy,
    advertisers: Sequence[Advertiser],
    own_words: Sequence[str],
    endpoint: CopyEndpoint | None,
    source: ModelSource | None,
) -> Outcome:
    if not source:
        build.store_rows([])
        summary = "No ad was written: add a campaign, with what you sell in `about` and what you promise in `claims`."
        return Outcome(
            summary, checks=[Check("endpoint_answered", True)], files=write_sheets(build.project.ad_sheets, [])
        )
    has_survey, topic_of = build.has("survey_segments"), Screen.of(build, own_words, source).topic_of
    segments = load_segments(build.folder_of("survey_segments" if has_survey else "customer_segments"))
    english = not has_survey or is_english(Responses.load(build.folder_of("survey_answers")).items)
    model = ModelWriter(Endpoint(endpoint, build.project.state / "drafts"), topic_of) if endpoint else None
    ads: list[Ad] = []
    pitches = _pitches(build, advertisers)
    for pitch in pitches:
        own = [segment for segment in segments if segment.campaign == pitch.advertiser.campaign]
        ads += write_ads(pitch, own, copy, english=english and not pitch.is_foreign, topic_of=topic_of, model=model)
    build.store_rows({name: ad[name] for name in build.schema} for ad in ads)
    sheets = write_sheets(build.project.ad_sheets, [ad for ad in ads if ad["exported"]])
    problems = ", ".join(model.failures) if model else ""
    remedy = "Templates were used instead. To ask again, do `adtarget run --force ad_variants`."
    check = Check(
        "endpoint_answered", not problems, f"The [copy] endpoint gave {problems}. {remedy}" if problems else ""
    )
    figures = {"ads": len(ads), "drafts rejected": model.rejected.total() if model else 0}
    return Outcome(_summarise_ads(ads, pitches, has_survey, model), figures, [check], files=sheets)


def _pitches(build: Build, advertisers: Sequence[Advertiser]) -> list[Pitch]:
    sites = dict(build.db.sql("select campaign, text from briefs").fetchall()) if build.has("briefs") else {}
    return [Pitch(each, (sites.get(each.campaign) or "") if each.site else "") for each in advertisers]


def _store(build: Build, segments: Sequence[Segment], if_none: str) -> Outcome:
    save_segments(build.folder, segments)
    build.store_rows(segment.as_row() for segment in segments)
    if not (shown := [segment for segment in segments if not segment.sensitive]):
        return Outcome(if_none)
    count = counted(len({segment.name for segment in shown}), "segment")
    return Outcome(f"{count} to address. {shown[0].who} Of them, {shown[0].findings[0].in_words}.")


def _summarise_ads(ads: Sequence[Ad], pitches: Sequence[Pitch], has_survey: bool, model: ModelWriter | None) -> str:
    said, exported = [], [ad for ad in ads if ad["exported"]]
    if exported:
        first = exported[0]
        guesses = ", as guesses to test" if has_survey and not any(ad["reliable"] for ad in exported) else ""
        said.append(f"{counted(len(exported), 'new ad')}{guesses}.")
        said.append(f"The first: “{first['headline']}”, for {first['audience'].lower()}.")
    written = {ad["campaign"] for ad in ads}
    if silent := [each.advertiser.campaign for each in pitches if each.advertiser.campaign not in written]:
        said.append(
            f"No ad was written{' for ' + ', '.join(map(str, silent)) if ads else ''}: nothing in the brief or "
            f"the claims answers what the segments care about. See {'survey' if has_survey else 'customer'}_segments."
        )
    if has_survey and any(pitch.is_blank for pitch in pitches):
        said.append("Ads need your own words: say what you sell in `about`, and what you promise in `claims`.")
    if model:
        by_model = sum(ad["written_by"] != TEMPLATE for ad in ads)
        reasons = ", ".join(f"{fault} ({count})" for fault, count in model.rejected.most_common())
        said.append(f"Written by a language model: {by_model}." + (f" Drafts rejected: {reasons}." if reasons else ""))
    if short := sum(not suits_google(ad) for ad in exported):
        said.append(f"Left out of Google's sheet for want of more claims: {counted(short, 'ad')}.")
    if not all(ad["link"] for ad in exported):
        said.append("Set `link` before you import the sheets.")
    if withheld := [ad for ad in ads if not ad["exported"]]:
        named = ", ".join(sorted({ad["sensitive"].partition(" (")[0] for ad in withheld}))
        said.append(f"Left out of the sheets as sensitive ({named}): {counted(len(withheld), 'ad')}.")
    return " ".join(said)

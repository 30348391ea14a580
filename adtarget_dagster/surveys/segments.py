"""A survey's segments: groups by age, gender or a taste, what sets each apart, and what a campaign can say to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from adtarget_dagster.language.demographics import ADULT
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.folding import essence
from adtarget_dagster.settings.surveys import SurveyTopics
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.matching import TopicMatch, TopicMatcher
from adtarget_dagster.surveys.ads.pitch import Pitch, spelling
from adtarget_dagster.surveys.ads.segment import Angle, Segment
from adtarget_dagster.surveys.ads.topics import find_topics
from adtarget_dagster.surveys.answers import find_labels, is_catch_all, is_labelled, is_personal, is_refusal
from adtarget_dagster.surveys.differences import LEAST_PEOPLE, AnswerGap, Group, find_differences
from adtarget_dagster.surveys.responses import Responses
from adtarget_dagster.surveys.rules import find_consequents

MOST_ANSWERS = 600  # the commonest are compared
LEAST_FOLLOWING = 0.15  # of a segment must care about its ad's topic
MOST_FINDINGS, MOST_ANGLES = 3, 3  # of a segment; Google runs three ads in an ad group
MOST_GUESSES = 2  # segments that may be chance fill the list only so far


class SurveySegments:
    """Compares a survey's groups once, and then chooses among them for each campaign."""

    def __init__(
        self,
        responses: Responses,
        survey: SurveyTopics,
        encoder: Encoder,
        screen: Callable[[list[str]], Sequence[str | None]] = lambda labels: [None] * len(labels),
        adult: int = ADULT,
    ) -> None:
        self._responses, self._items, self._survey, self._encoder = responses, responses.items, survey, encoder
        self._adult = adult
        commonest = np.argsort(-responses.counts, kind="stable")[:MOST_ANSWERS]
        common = sorted(int(n) for n in commonest if responses.counts[n] >= LEAST_PEOPLE)
        topics, labels = find_topics(self._items, survey.phrases), find_labels(self._items)
        self._topics = {n: topics[self._items[n].label] for n in common if self._items[n].label in topics}
        self._goals = set(find_consequents(responses, survey.consequent).tolist()) if survey.consequent else set()
        telling = [n for n in common if self._is_telling(n, labels)]
        self._sensitive = dict(zip(telling, screen([self._items[n].label for n in telling]), strict=True))
        self._vectors = dict(zip(telling, encoder.encode([self._meaning(n) for n in telling]), strict=True))
        self._matcher = TopicMatcher(self._items, self._topics, self._vectors, survey.phrases, encoder)
        self._gaps = self._compare(common, telling)

    def for_campaign(self, pitch: Pitch) -> list[Segment]:
        """First the groups that the campaign has something to say to, then those that differ most on its subject."""
        [subject] = self._encoder.encode([pitch.text])
        bearing = {n: max(float(v @ subject), 0.05) if pitch.text else 1.0 for n, v in self._vectors.items()}

        def worth(gap: AnswerGap) -> tuple[bool, bool, float]:
            weight = gap.size * bearing[gap.answer] * (1 if gap.answer in self._topics else 0.4)
            return gap.answer in self._goals, gap.finding.reliable, weight

        ranked = {group: sorted(gaps, key=worth, reverse=True) for group, gaps in self._gaps.items()}
        findings = {group: kept for group, gaps in ranked.items() if (kept := self._findings(gaps))}
        angles = self._angles(ranked, findings, self._matcher.matches(pitch, subject), bearing)

        def promise(group: Group) -> tuple[bool, bool, float]:
            _, reliable, weight = worth(findings[group][0])
            return reliable, self._is_demographic(group), weight * self._gaps[group][0].people ** 0.5

        def subjects(group: Group) -> set[str]:
            numbers = [*group, *(gap.answer for gap in findings.get(group, [])[:1])]
            return {essence(self._meaning(n)) for n in numbers}

        chosen = list(angles)
        for group in sorted(findings, key=promise, reverse=True):
            has_room = len(chosen) < (self._survey.variants if findings[group][0].finding.reliable else MOST_GUESSES)
            if (
                has_room
                and not self._sensitive.get(group[0])
                and not any(subjects(group) & subjects(g) for g in chosen)
            ):
                chosen.append(group)
        campaign = pitch.advertiser.campaign
        return [self._describe(campaign, g, findings.get(g, []), ranked[g], angles.get(g, [])) for g in chosen]

    def _is_telling(self, number: int, labels: set[str]) -> bool:
        item = self._items[number]
        if number in self._topics or number in self._goals:
            return not is_refusal(item) or number in self._topics
        return not (is_labelled(item, labels) or is_personal(item) or is_refusal(item) or is_catch_all(item))

    def _echoes(self, first: int, second: int) -> bool:
        """Does one answer's question or wording hold the other's topic? Those who saw a film like its series."""
        pairs = ((first, second), (second, first))
        return any(a in self._topics and spelling(self._topics[a], self._items[b].label) for a, b in pairs)

    def _meaning(self, number: int) -> str:
        return str(self._topics.get(number) or self._items[number].label)

    def _is_demographic(self, group: Group) -> bool:
        return bool(self._items[group[0]].role)

    def _compare(self, common: list[int], telling: list[int]) -> dict[Group, list[AnswerGap]]:
        adults = [n for n in common if self._items[n].role and Demographic.of([self._items[n]], self._adult)]
        genders, ages = ([n for n in adults if self._items[n].role == role] for role in ("gender", "age"))
        singles: list[Group] = [(n,) for n in sorted({*adults, *self._topics} - self._goals)]
        found: defaultdict[Group, list[AnswerGap]] = defaultdict(list)
        for groups in (singles, list(product(genders, ages))):
            for each in find_differences(self._responses, groups, telling):
                if each.answer in self._goals or not self._echoes(each.group[0], each.answer):
                    found[each.group].append(each)
        return {g: own for g, own in found.items() if not self._goals or self._goals & {gap.answer for gap in own}}

    def _findings(self, gaps: list[AnswerGap]) -> list[AnswerGap]:
        """The first few that are harmless, one for each question. A guess is not added to findings."""
        harmless = [gap for gap in gaps if not self._sensitive[gap.answer]]
        first = {self._items[gap.answer].group: gap for gap in reversed(harmless)}.values()
        kept = [gap for gap in harmless if gap in first][:MOST_FINDINGS]
        return [gap for gap in kept if gap.finding.reliable or gap is kept[0]]

    def _angles(
        self,
        ranked: dict[Group, list[AnswerGap]],
        findings: dict[Group, list[AnswerGap]],
        matches: dict[int, TopicMatch],
        bearing: dict[int, float],
    ) -> dict[Group, list[Angle]]:
        """Give each matched topic to the group that cares most, best first. Guesses serve only if nothing else does."""

        def candidates() -> Iterator[tuple[tuple[float, ...], Group, Angle]]:
            for group, gaps in ranked.items():
                by_age_or_gender = self._is_demographic(group)
                if by_age_or_gender:
                    wanted = [(gap.answer, gap.finding) for gap in gaps if gap.finding.confidence >= LEAST_FOLLOWING]
                else:
                    wanted = [(group[0], gap.finding) for gap in findings.get(group, [])[:1]]
                for item, finding in wanted:
                    if match := matches.get(item):
                        reach = finding.support if by_age_or_gender else finding.support / finding.confidence
                        sensitive, is_felt = self._sensitive[item], match.topic.kind != "thing"
                        order = not sensitive, finding.reliable, is_felt, by_age_or_gender, reach * bearing[item]
                        yield order, group, Angle(match.topic, finding, match.claim, sensitive)

        ordered = sorted(candidates(), key=lambda candidate: candidate[0], reverse=True)
        has_findings = any(angle.finding.reliable and not angle.sensitive for _, _, angle in ordered)
        angles: defaultdict[Group, list[Angle]] = defaultdict(list)
        said: set[str] = set()
        for _, group, angle in ordered:
            subject = essence(angle.claim or str(angle.topic))
            has_room = len(said) < self._survey.variants and len(angles.get(group, ())) < MOST_ANGLES
            if has_room and subject not in said and (angle.finding.reliable or not has_findings):
                angles[group].append(angle)
                said.add(subject)
        return dict(angles)

    def _describe(
        self,
        campaign: str | None,
        group: Group,
        findings: list[AnswerGap],
        gaps: list[AnswerGap],
        angles: list[Angle],
    ) -> Segment:
        people, total = self._gaps[group][0].people, len(self._responses.respondents)
        audience = Demographic.of((self._items[n] for n in group), self._adult) or Demographic(age_min=self._adult)
        size = f"{people:,} respondents ({people / total:.0%})"
        if self._is_demographic(group):
            name, who = str(audience), f"{audience}: {size}."
        else:
            topic = angles[0].topic if angles else self._topics[group[0]]
            name = f"{'Fans of' if topic.kind == 'interest' else 'People who chose'} {topic}"
            who = f"Those who answered “{self._items[group[0]].label}”: {size}{self._make_up(group[0])}."
        liked = [*group, *(gap.answer for gap in gaps if gap.finding.reliable and not self._sensitive[gap.answer])]
        named = [str(self._topics[n]) for n in liked if n in self._topics and len(self._topics[n].needs) < 2]
        cares = {essence(each): each for each in named}.values()  # "pour over" and "pourover" are one
        return Segment(
            campaign=campaign,
            name=name,
            who=who,
            people=people,
            share=people / total,
            audience=audience,
            audience_share=audience.share(self._responses),
            findings=tuple(gap.finding for gap in findings) or (angles[0].finding,),
            cares_about=tuple(cares)[:5],
            angles=tuple(angles),
            sensitive=self._sensitive.get(group[0]) if findings else angles[0].sensitive,
        )

    def _make_up(self, answer: int) -> str:
        """The commonest gender and age among those who gave an answer."""
        chosen, parts = self._responses.chosen, []
        members = chosen[:, [answer]].toarray().ravel().astype(int)
        for role in ("gender", "age"):
            options: Sequence[int] = [n for n, item in enumerate(self._items) if item.role == role]
            if (counts := members @ chosen[:, options]).sum():
                parts.append(f"{counts.max() / counts.sum():.0%} “{self._items[options[counts.argmax()]].answer}”")
        return f", of whom {' and '.join(parts)}" if parts else ""

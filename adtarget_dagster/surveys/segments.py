"""A survey's segments: groups by age, gender or a taste, what sets each apart, and what a campaign can say to it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from adtarget_dagster.language.demographics import ADULT
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.settings.surveys import SurveyTopics
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.checks import essence
from adtarget_dagster.surveys.ads.pitch import Pitch, spelling
from adtarget_dagster.surveys.ads.segment import Angle, Segment
from adtarget_dagster.surveys.ads.topics import (
    AdTopic,
    find_labels,
    find_topics,
    is_catch_all,
    is_english,
    is_personal,
    is_refusal,
)
from adtarget_dagster.surveys.differences import LEAST_PEOPLE, AnswerGap, Group, find_differences
from adtarget_dagster.surveys.responses import Responses
from adtarget_dagster.surveys.rules import find_consequents

MOST_ANSWERS = 600  # the commonest are compared
LEAST_FOLLOWING = 0.15  # of a segment must care about its ad's topic
MOST_FINDINGS, MOST_ANGLES = 3, 3  # of a segment; Google runs three ads in an ad group
MOST_GUESSES = 2  # segments that may be chance fill the list only so far
SAME_MEANING = 0.4  # the likeness from which a claim answers a wish that it does not name
SAME_FIELD = 0.26  # and from which a word, and the question that it answers, bear on a brief

_SHORT_WORD = re.compile("[a-z]{1,7}")


class TopicMatch(NamedTuple):
    topic: AdTopic
    claim: str | None = None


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
        self._adult, self._english = adult, is_english(responses.items)
        commonest = np.argsort(-responses.counts, kind="stable")[:MOST_ANSWERS]
        common = sorted(int(n) for n in commonest if responses.counts[n] >= LEAST_PEOPLE)
        topics, labels = find_topics(self._items, survey.phrases), find_labels(self._items)
        self._topics = {n: topics[self._items[n].label] for n in common if self._items[n].label in topics}
        self._goals = set(find_consequents(responses, survey.consequent).tolist()) if survey.consequent else set()
        telling = [n for n in common if self._is_telling(n, labels)]
        self._sensitive = dict(zip(telling, screen([self._items[n].label for n in telling]), strict=True))
        self._vectors = dict(zip(telling, encoder.encode([self._meaning(n) for n in telling]), strict=True))
        self._traits = self._compare(common, telling)

    def for_campaign(self, pitch: Pitch) -> list[Segment]:
        """First the groups that the campaign has something to say to, then those that differ most on its subject."""
        [subject] = self._encoder.encode([pitch.text])
        bearing = {n: max(float(v @ subject), 0.05) if pitch.text else 1.0 for n, v in self._vectors.items()}

        def worth(trait: AnswerGap) -> tuple[bool, bool, float]:
            weight = trait.gap * bearing[trait.answer] * (1 if trait.answer in self._topics else 0.4)
            return trait.answer in self._goals, trait.finding.reliable, weight

        ranked = {group: sorted(traits, key=worth, reverse=True) for group, traits in self._traits.items()}
        findings = {group: kept for group, traits in ranked.items() if (kept := self._findings(traits))}
        angles = self._angles(ranked, findings, self._matches(pitch, subject), bearing)

        def promise(group: Group) -> tuple[bool, bool, float]:
            _, reliable, weight = worth(findings[group][0])
            return reliable, self._is_demographic(group), weight * self._traits[group][0].people ** 0.5

        def subjects(group: Group) -> set[str]:
            numbers = [*group, *(trait.answer for trait in findings.get(group, [])[:1])]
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
        is_labelled = labels & {item.answer, item.row, item.group}
        return not (is_labelled or is_personal(item) or is_refusal(item) or is_catch_all(item))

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
        return {g: own for g, own in found.items() if not self._goals or self._goals & {t.answer for t in own}}

    def _findings(self, traits: list[AnswerGap]) -> list[AnswerGap]:
        """The first few that are harmless, one for each question. A guess is not added to findings."""
        harmless = [trait for trait in traits if not self._sensitive[trait.answer]]
        first = {self._items[trait.answer].group: trait for trait in reversed(harmless)}.values()
        kept = [trait for trait in harmless if trait in first][:MOST_FINDINGS]
        return [trait for trait in kept if trait.finding.reliable or trait is kept[0]]

    def _matches(self, pitch: Pitch, subject: np.ndarray) -> dict[int, TopicMatch]:
        """The topics that the campaign's words name or answer."""
        worded = {
            n for n in self._topics if {self._items[n].label, self._items[n].answer} & self._survey.phrases.keys()
        }
        matches = {n: TopicMatch(self._topics[n]) for n in worded}
        for number, topic in self._topics.items():
            if (named := pitch.named(topic)) and self._means_the_same(number, named, subject):
                matches.setdefault(number, TopicMatch(named))
            # With no words to go by, an ad can still ask about a taste or a wish.
            elif pitch.is_blank and pitch.advertiser.needs_ads and self._needs_no_brief(number):
                matches.setdefault(number, TopicMatch(AdTopic(str(topic), topic.kind)))
        wishes = [n for n, topic in self._topics.items() if topic.kind in ("benefit", "offer", "slogan")]
        if wishes and pitch.claims:
            likeness = self._encoder.encode(pitch.claims) @ np.array([self._vectors[n] for n in wishes]).T
            for row in np.argsort(-likeness.max(axis=1), kind="stable"):
                if likeness[row].max() >= SAME_MEANING:
                    nearest = wishes[likeness[row].argmax()]
                    matches.setdefault(nearest, TopicMatch(self._topics[nearest], pitch.claims[row]))
        return matches

    def _means_the_same(self, number: int, named: AdTopic, subject: np.ndarray) -> bool:
        """A short common word may have another sense in the brief: a metal frame is nothing to fans of metal."""
        if named.kind != "interest" or not _SHORT_WORD.fullmatch(str(named)):
            return True
        group = self._items[number].group
        options = list(dict.fromkeys(item.row or item.answer for item in self._items if item.group == group))
        word, question = self._encoder.encode([str(named), f"{group} {', '.join(options[:30])}"]) @ subject
        return bool(word >= SAME_MEANING or min(word, question) >= SAME_FIELD)

    def _needs_no_brief(self, number: int) -> bool:
        topic, item = self._topics[number], self._items[number]
        # In English, a slogan such as "Made locally" states a fact. In other languages every topic is of that kind.
        asks = topic.kind in ("interest", "benefit") or not self._english
        return asks and len(topic.needs) < 2 and "/" not in (item.row or item.answer)

    def _angles(
        self,
        ranked: dict[Group, list[AnswerGap]],
        findings: dict[Group, list[AnswerGap]],
        matches: dict[int, TopicMatch],
        bearing: dict[int, float],
    ) -> dict[Group, list[Angle]]:
        """Give each matched topic to the group that cares most, best first. Guesses serve only if nothing else does."""

        def candidates() -> Iterator[tuple[tuple[float, ...], Group, Angle]]:
            for group, traits in ranked.items():
                by_age_or_gender = self._is_demographic(group)
                if by_age_or_gender:
                    wanted = [(t.answer, t.finding) for t in traits if t.finding.confidence >= LEAST_FOLLOWING]
                else:
                    wanted = [(group[0], trait.finding) for trait in findings.get(group, [])[:1]]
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
        traits: list[AnswerGap],
        angles: list[Angle],
    ) -> Segment:
        people, total = self._traits[group][0].people, len(self._responses.respondents)
        audience = Demographic.of((self._items[n] for n in group), self._adult) or Demographic(age_min=self._adult)
        size = f"{people:,} respondents ({people / total:.0%})"
        if self._is_demographic(group):
            name, who = str(audience), f"{audience}: {size}."
        else:
            topic = angles[0].topic if angles else self._topics[group[0]]
            name = f"{'Fans of' if topic.kind == 'interest' else 'People who chose'} {topic}"
            who = f"Those who answered “{self._items[group[0]].label}”: {size}{self._make_up(group[0])}."
        liked = [*group, *(t.answer for t in traits if t.finding.reliable and not self._sensitive[t.answer])]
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
            findings=tuple(trait.finding for trait in findings) or (angles[0].finding,),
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

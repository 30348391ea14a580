"""The advertiser's own words: which things they name, and which of their sentences an ad may quote.

A likeness of meaning cannot tell what is on offer, since Star Trek is very like Star Wars. So an ad names a topic only
if the advertiser does.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

from stop_words import get_stop_words

from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.language.stopwords import ENGLISH_STOP_WORDS
from adtarget_dagster.surveys.ads import Advertiser
from adtarget_dagster.surveys.ads.checks import (
    BODY_LENGTH,
    HEADLINE_LENGTH,
    makes_an_offer,
    speaks_of_the_person,
    width,
)
from adtarget_dagster.surveys.ads.topics import AdTopic
from adtarget_dagster.surveys.answers import NEGATION

MAX_CHARACTERS = 20_000  # of a brief or a site

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DMS][rt]\.)(?<!e\.g\.) (?![a-z])|(?<=[。！？])")
_PARAGRAPH_END = re.compile(r"\n(?![ \t]*[a-z])\s*(?:[-*•#]+ )?")
_CONTRAST = word_pattern("""
    without unlike instead than ditch* skip avoid* forget tired sick_of alternative* replac* substitut* swap* except
    excluding beyond competitor* rival* versus vs goodbye stop* discontinued pair* great_with
    goes_with served_with perfect_with ohne statt sans sin senza sem zonder
""")
# What foams like milk is not milk.
_COMPARISON = re.compile(
    r"\b((?<!you )(?<!who )(?<!we )like|as \w+ as|similar to|inspired by|reminiscent of|(notes?|hints?) of)\b[^;:]*$"
)
_LACKING = re.compile(r"[- ](free|alternative|substitute|style|flavou?red|scented|inspired)", re.IGNORECASE)
# A brief is often written for colleagues.
_INTERNAL = word_pattern("""
    target* audience* campaign* aim* goal* objective* we_want we'd we_would we_need we_hope we_plan budget* promot*
    advertis* ad ads brief tone kpi* reach* should must mention* customer* buyers shoppers consumers demographic*
    segment* persona personas competitor* awareness conversion* leads margin* sales revenue position* messag* todo tbd
    internal confidential focus* push drive emphasi* highlight* zielgruppe* kampagne* cible* campagne* objetivo*
""")
# What is not on offer is worth telling a copywriter, and makes no headline.
_DISCLAIMER = re.compile(
    r"(\bnot|n['’]t|\bcannot|\bnever|\bno longer) (yet |currently )?"
    r"(carry|sell|stock|offer|ship|deliver|serve|cover|accept|do|make|have|available|sold|suitable|included?)\b"
    r"|\b(out of stock|sold out|discontinued|unavailable|no (refunds|returns|delivery|shipping))\b"
)
_LEANS_ON_ANOTHER = re.compile(r"^(this|these|those|that|also|and|but|or|so|both)\b|\b(its?|they|their|them|s?he)\b")
_SELLING = {"sell", "sells", "stock", "offer", "make", "makes", "plus", "including"}
_ALSO = re.compile(r"(?<=\w) also\b")
_OPENS_WITH_A_CLAUSE = re.compile(r"(if|when|whether|while|since|because|as|after|with|from|for|in|at|unlike|\w+ed)\b")
_CONDITION = word_pattern("only if when unless except until while provided subject soon selected limited")
_HALF_A_RANGE = re.compile(r" from (?!.* to )")
_PARTICIPLE = (
    r"(?:\w+ly )?(?:\w{3,}ed|built|made|sold|sent|grown|perfect|ideal|ready) (?:\w+ )?(?:to|for|in|by|with|on)"
)
# Where a sentence can stop and stay whole: before an added phrase, and never inside a list.
_MAY_STOP = re.compile(
    rf"[;:] | [-–—] |—|, (?=(?:{_PARTICIPLE}|with|plus|all|from|to|so|which|for|including|featuring) )"
    rf"|(?<=[a-z]{{3}}s)(?<!comes)(?<!cares)(?<!looks)(?<!works)(?<!ranges) (?=(?:{_PARTICIPLE}|for|from) )"
)


class Pitch:
    """A campaign's product, brief and claims. `site` is its site's text, which is never quoted."""

    def __init__(self, advertiser: Advertiser, site: str = "") -> None:
        brief = read_text(advertiser.brief) if isinstance(advertiser.brief, Path) else advertiser.brief or ""
        sentences, self._site = _sentences(brief), _sentences(site)
        self.advertiser, self.product = advertiser, advertiser.product
        self.claims = [" ".join(claim.split()) for claim in advertiser.claims]
        standing = sentences[:1] + [each for each in sentences[1:] if not _LEANS_ON_ANOTHER.search(fold(each))]
        self._cut_from = {form: each for each in standing for form in _quotable(each)}
        self.sentences = list(self._cut_from)
        self.brief = " ".join(sentences)
        self._said = [*self.claims, *sentences, *advertiser.items]
        self.is_blank = not (self._said or self._site)
        self.text = " ".join(filter(None, [self.product, *self._said, *self._site]))

    @property
    def is_foreign(self) -> bool:
        """Do its filler words, or its letters, show another language than English?"""
        words = re.findall(r"\w+", " ".join([self.brief, *self.claims]).lower())
        foreign = sum(word in _foreign_filler() or not fold(word).isascii() for word in words)
        return foreign > max(1, sum(word in ENGLISH_STOP_WORDS for word in words))

    def speaks_of(self, topic: AdTopic, quote: str) -> bool:
        """Is this quote on the topic, or the start of a sentence that is?"""
        return bool(spelling(topic, self._cut_from.get(quote, quote)))

    def opens_the_brief(self, quote: str) -> bool:
        """The first sentence says what is sold."""
        return quote in self._cut_from and self._cut_from[quote] == self._cut_from[self.sentences[0]]

    def introduces(self, topic: AdTopic, quote: str) -> bool:
        """May this sentence lead an ad on the topic? A later one of the brief may be about other goods."""
        return self.opens_the_brief(quote) or (quote in self._cut_from and self.speaks_of(topic, quote))

    def covers(self, item: AdTopic) -> bool:
        """Is the item named, or of a kind that is, as a spotty lunch bag is by "bunting and lunch bags"?"""
        return bool(self.named(item)) or any(spelling(kind, item.phrase) for kind in self._kinds)

    @cached_property
    def _kinds(self) -> list[AdTopic]:
        """Each whole run of words between filler and punctuation, so "coffee beans" covers no coffee mug."""
        runs = (
            " ".join(run)
            for clause in re.split(r"[^\w '’-]", ". ".join(self._said).lower())
            for is_filler, run in groupby(clause.split(), lambda word: word in ENGLISH_STOP_WORDS or word in _SELLING)
            if not is_filler
        )
        return [kind for run in dict.fromkeys(runs) if self.named(kind := AdTopic(run, "purchase"))]

    def named(self, topic: AdTopic) -> AdTopic | None:
        """The topic in the advertiser's spelling, if they speak of it. Only a claim can make an offer."""
        if topic.kind == "offer":
            return topic if any(spelling(topic, claim) for claim in self.claims) else None
        if topic.kind == "thing" and " " not in str(topic):  # "Phone" makes no headline, but a short claim does
            short = (claim for claim in self.claims if width(claim) <= HEADLINE_LENGTH)
            return topic if any(spelling(topic, claim) for claim in short) else None
        on_site = list(filter(None, (spelling(topic, text) for text in self._site)))
        found = [*filter(None, (spelling(topic, text) for text in self._said)), *on_site[1:]]  # once may be an aside
        return replace(topic, wording=found[0]) if found else None


def spelling(topic: AdTopic, text: str) -> str | None:
    """How a sentence words the topic, unless it does not, or only to set itself apart from it."""
    pattern = rf"(?<![\w-])({_loosely(topic.phrase)})"
    if topic.needs:  # "pecan" in "pecan, apple and cherry pies"
        between = r"(?:(?:,? (?:and|or|&)|,) [\w-]+(?: \w+)??)*?" + r"(?:[ -]\w+){0,2}?" * topic.is_adjective
        pattern += rf"{between}[ -]({'|'.join(map(_loosely, topic.needs))})"
    for found in re.finditer(pattern + r"(?![\w-])", text, re.IGNORECASE):
        before, after = fold(text[: found.start()]), text[found.end() :]
        clause = re.split(r"[,;:]", fold(after))[0]
        if NEGATION.search(before) or _CONTRAST.search(before) or _LACKING.match(after) or NEGATION.search(clause):
            continue
        if _COMPARISON.search(before):
            continue
        phrase, following = " ".join(found.groups()), re.match(r" ([a-z]+)", after)
        if topic.phrase.endswith("s") > found[1].endswith("s") and following and following[1] not in ENGLISH_STOP_WORDS:
            continue  # carrot cake is not carrots
        return phrase[0].lower() + phrase[1:] if not before and topic.phrase.islower() else phrase
    return None


@cache
def _foreign_filler() -> set[str]:
    languages = ("de", "fr", "es", "it", "pt", "nl", "pl", "sv", "da", "tr", "id")
    listed = {word for language in languages for word in get_stop_words(language)}
    return listed - ENGLISH_STOP_WORDS - {"due", "go", "mine", "ten"}


def _loosely(phrase: str) -> str:
    """A pattern for a phrase, singular or plural, whatever its spaces and hyphens."""
    words = (re.sub(r"(?<=\w{2}[^s])s$|(?<=[ox])es$", "", word) for word in re.findall(r"[\w%']+", phrase))
    return r"[ :-]{0,2}".join("[ -]?".join(map(re.escape, word)) + "(?:e?s)?" for word in words) or "(?!)"


def _sentences(text: str) -> list[str]:
    paragraphs = (" ".join(each.split()) for each in _PARAGRAPH_END.split("\n" + text[:MAX_CHARACTERS]))
    return [sentence for paragraph in paragraphs for sentence in _SENTENCE_END.split(paragraph) if sentence]


def _quotable(sentence: str) -> Iterator[str]:
    """The sentence and its shorter whole forms, longest first, as far as they are fit for the public."""
    sentence = _ALSO.sub("", sentence)  # an ad shows it without the sentence before
    words = fold(sentence).split()
    is_prose = sentence[-1] in ".!。！" or (not sentence[0].islower() and ENGLISH_STOP_WORDS.intersection(words))
    is_labelled = re.match(r"\S+( \S+)?:", sentence)  # "Tone: playful"
    if not is_prose or is_labelled or sentence[-1] in "?:":
        return
    stops = [] if _OPENS_WITH_A_CLAUSE.match(words[0]) else [found.start() for found in _MAY_STOP.finditer(sentence)]
    for stop in [len(sentence), *reversed(stops)]:
        form, rest = sentence[:stop], fold(sentence[stop:])
        is_open = form.count("(") > form.count(")") or (_HALF_A_RANGE.search(form) and " to " in rest)
        is_cut_badly = rest and (len(form.split()) < 4 or _CONDITION.search(rest) or is_open)
        is_private = _INTERNAL.search(fold(form)) or speaks_of_the_person(form) or re.search(r"https?:|@|[*_]{2}", form)
        is_unfit = makes_an_offer(form) or _DISCLAIMER.search(fold(form))
        if width(form) < BODY_LENGTH and not (is_cut_badly or is_private or is_unfit):
            yield form[0].upper() + form[1:] if form.split()[0].islower() else form

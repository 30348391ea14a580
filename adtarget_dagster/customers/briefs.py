"""The items that a written brief is about, by the words of their names and by what those mean."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.stats.ranking import top
from adtarget_dagster.targeting.meanings import brief_meaning
from adtarget_dagster.targeting.words import words

_NAMES_READ = 1_000  # the model reads the likeliest as wholes, and the rest word by word
_UNREAD_DISCOUNT = 0.8
_WORDS_WEIGHT = 0.1
_SHARE_OF_BEST = 0.7
_CLOSE_IN_MEANING = 0.4  # what an item needs if it shares no word with the brief
# These say nothing of a thing, yet they make "hair care products" much like "dairy products".
_EMPTY_WORDS = re.compile(
    r"\b(products?|items?|goods|articles?|supplies|accessories|essentials|merchandise|stuff|(range|selection) of)\b",
    re.IGNORECASE,
)


def match_brief(brief: str | Path, names: Sequence[str], encoder: Encoder) -> dict[int, float]:
    """How well each fitting name matches, from 0 to 1, by its place in `names`."""
    brief = read_text(brief) if isinstance(brief, Path) else brief
    *names, brief = (_EMPTY_WORDS.sub("", text).strip() or text for text in [*names, brief])
    texts = _telling_words([*names, brief])
    if not names or not texts[-1]:
        return {}
    vectorizer = CountVectorizer(analyzer=list, dtype=np.float32)
    counts = vectorizer.fit_transform(texts)
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    sketches = normalize(weights @ encoder.sketch(list(vectorizer.get_feature_names_out())))
    by_words, by_meaning = (weights[:-1] @ weights[-1].T).toarray().ravel(), sketches[:-1] @ sketches[-1]
    read, meaning = top(by_words + by_meaning, _NAMES_READ), normalize([brief_meaning(encoder, brief)])[0]
    by_meaning *= _UNREAD_DISCOUNT
    by_meaning[read] = encoder.encode([names[place] for place in read]) @ meaning
    matches = (_WORDS_WEIGHT * by_words + (1 - _WORDS_WEIGHT) * by_meaning) * (
        (by_words > 0) | (by_meaning >= _CLOSE_IN_MEANING)
    )
    fitting = np.flatnonzero((matches > 0) & (matches >= _SHARE_OF_BEST * matches.max()))
    return {int(place): round(float(matches[place]), 3) for place in fitting}


def _telling_words(texts: Sequence[str]) -> list[list[str]]:
    """Each text's words without filler and numbers. A plural becomes its singular if some text has that."""
    split = [[word for word in words(text) if word not in ENGLISH_STOP_WORDS and not word.isdigit()] for text in texts]
    singulars = {word + ending: word for word in sorted(set().union(*split)) if len(word) > 2 for ending in ("s", "es")}
    return [[singulars.get(word, word) for word in text] for text in split]

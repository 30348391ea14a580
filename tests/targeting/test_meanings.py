import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.stopwords import foreign_stop_words
from adtarget_dagster.targeting import meanings
from adtarget_dagster.targeting.relevance import Scorer
from adtarget_dagster.targeting.space import ProfileSpace
from adtarget_dagster.targeting.words import words
from adtarget_dagster.warehouse.engine import connect

MUSIC = ["piano teacher", "violin player", "jazz trumpet", "orchestra conductor", "choir singer", "guitar music"]
OTHERS = """
    tax plumbing football cheese lawyer trucks gardening bitcoin dentist hiking roofing pizza tennis sailing pottery
    accountant bakery chemistry dogs fishing golf horses insurance knitting logistics mining nurse oil pilot rugby
    tractors usability vegan welding yoga zoology carpets elevators florist geology hotels irrigation jeans kayaks lamps
"""


@pytest.mark.parametrize("whole", [True, False])
def test_meaning_finds_profiles_that_share_no_word_with_anyone(whole):
    texts, vectorizer = MUSIC + OTHERS.split(), CountVectorizer(analyzer=words, dtype=np.float32)
    counts, nobody = sp.csr_array(vectorizer.fit_transform(texts)), sp.csr_array((len(texts),) * 2, dtype=np.float32)
    vocabulary = list(vectorizer.get_feature_names_out())
    space = ProfileSpace.fit(counts, vocabulary, nobody, texts=texts if whole else ())
    scores = Scorer(space, vocabulary).of_words(words("Sheet music")).scores
    assert sum(texts[place] in MUSIC for place in np.argsort(-scores)[:6] if scores[place]) >= 5


@pytest.mark.parametrize(("limit", "texts"), [(13, ["a b", "c"]), (12, []), (9, [])])
def test_profiles_are_read_whole_only_within_the_limit(monkeypatch, limit, texts):
    monkeypatch.setattr(meanings, "MAX_WORDS_READ", limit)
    db = connect()
    db.execute("create table profiles as from (values (1, 'c'), (0, 'a b')) as rows (user_key, text)")
    db.execute("create table tfidf as select unnest([0, 0, 1]) as user_key")
    assert meanings.read_affordable_texts(db) == texts


def test_the_start_of_chosen_profiles_is_read(monkeypatch):
    monkeypatch.setattr(meanings, "WORDS_READ_OF_A_TEXT", 2)
    db = connect()
    db.execute("create table profiles as from (values (2, 'x y z'), (1, 'c'), (0, '')) as rows (user_key, text)")
    assert meanings.read_openings(db, [0, 2]) == ["", "x y"]


def test_the_best_matches_of_a_large_network_are_read_whole():
    """The two profiles have the same words, so only their order can tell them apart."""
    texts = ["race horse", "horse race", *OTHERS.split()]
    vectorizer = CountVectorizer(analyzer=words, dtype=np.float32)
    counts, nobody = sp.csr_array(vectorizer.fit_transform(texts)), sp.csr_array((len(texts),) * 2, dtype=np.float32)
    vocabulary = list(vectorizer.get_feature_names_out())
    space = ProfileSpace.fit(counts, vocabulary, nobody)
    scorer = Scorer(space, vocabulary, texts_of=lambda users: [texts[user] for user in users])
    for place, brief in enumerate(texts[:2]):
        scores = scorer.of_words(words(brief), brief).scores
        assert scores[place] >= scores.max()


def test_the_end_of_a_long_brief_counts():
    encoder = Encoder()
    meaning = meanings.brief_meaning(encoder, "We deliver quickly. " * 80 + "Violins and cellos. " * 80)
    strings, tyres = encoder.encode(["string instruments", "winter tyres"]) @ meaning
    assert strings > tyres + 0.15


def relevance_to(brief, texts):
    vectorizer = CountVectorizer(analyzer=words, dtype=np.float32)
    counts, nobody = sp.csr_array(vectorizer.fit_transform(texts)), sp.csr_array((len(texts),) * 2, dtype=np.float32)
    vocabulary = list(vectorizer.get_feature_names_out())
    found = Scorer(ProfileSpace.fit(counts, vocabulary, nobody, texts=texts), vocabulary).of_words(words(brief), brief)
    return found, {vocabulary[key] for key in found.brief_terms}


def test_a_minor_word_does_not_decide_when_nobody_uses_the_main_one():
    stars, football = ["galaxy and telescope", "stars and planets"], ["football kit", "new away kit", "rugby kit"]
    texts = [*stars, *football, *OTHERS.split()]
    found, _ = relevance_to("Astrophotography kit", texts)
    assert {texts[place] for place in np.argsort(-found.scores)[:2]} == set(stars)
    assert found.missing == ["astrophotography"]
    assert not relevance_to("Football kit", texts)[0].missing


def test_a_german_plural_finds_the_singular():
    things = [
        "Fahrrad",
        "Kühlschrank",
        "Schrank",
        "Drucker",
        "Teppich",
        "Rasenmäher",
        "Koffer",
        "Spiegel",
        "Vorhang",
        "Kinderwagen",
    ]
    texts = [f"{thing} gebraucht günstig abzugeben" for thing in things]
    found, used = relevance_to("Teppiche und Spiegel", texts)
    assert used == {"teppich", "spiegel"}
    assert {things[place] for place in np.argsort(-found.scores)[:2]} == {"Teppich", "Spiegel"}


def test_filler_is_found_in_profiles_that_are_half_english():
    german = words("""
        und oder aber ohne nicht eine einen einem sich auch noch nach bei aus wenn weil dass sind wird haben wir ihr
        mein dein unser diese jeder
    """)
    assert "ohne" in foreign_stop_words(dict.fromkeys(german, 1) | {"the": 50, "and": 50})
    assert not foreign_stop_words(dict.fromkeys(words("die cast war toys for all of the kids"), 1))

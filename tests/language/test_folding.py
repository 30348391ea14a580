from adtarget_dagster.language.folding import fold


def test_folding_drops_accents_but_not_vowels():
    assert list(map(fold, ["CRÈME’s", "Straße", "Ａ", "किताब", "여성"])) == ["creme's", "strasse", "a", "किताब", "여성"]

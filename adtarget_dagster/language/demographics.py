"""Genders and ages, as surveys and customer lists word them in many languages."""

import re
import unicodedata
from typing import Literal

from adtarget_dagster.language.folding import fold, word_pattern

Gender = Literal["female", "male"]

ADULT = 18
OLDEST = 120
AGE_BANDS = {0: "Under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-54", 55: "55-64", 65: "65+"}
"""The ad platforms' own bands, by their first year."""


_GENDERS: dict[Gender, re.Pattern[str]] = {
    "female": word_pattern("""
        female woman women girl weiblich frau femme féminin* mujer femenin* feminin* mulher donna femmin* vrouw*
        kobieta žena kvinna kvinne kvinde nainen kadın perempuan wanita жен* жін* γυναίκα أنثى 女 女性 여 여성 여자 หญิง
    """),
    "male": word_pattern("""
        male man men boy männlich mann homme masculin* hombre varón homem uomo maschi* mannelijk mężczyzna muž
        mand mies férfi erkek laki pria муж* чол* άνδρας ذكر 男 男性 남 남성 남자 ชาย
    """),
}
# These count only as the whole answer, accents and all: without its accent, Hungarian "nő" is a no.
_ALONE: dict[str, Gender] = {
    **dict.fromkeys(("f", "w", "k", "ж", "nő", "nữ"), "female"),
    **dict.fromkeys(("m", "h", "м", "ч", "nam"), "male"),
}

ASKS_GENDER = word_pattern("""
    gender sex geschlecht sexe genre sexo género sesso genere geslacht płeć pohlaví kön kjønn køn sukupuoli
    cinsiyet* kelamin giới_tính пол стать φύλο الجنس *性別* *性别* 성별* *เพศ*
""")
ASKS_AGE = word_pattern("""
    age ages how_old alter altersgruppe wie_alt edad cuántos_años idade etária etario quantos_anos età
    quanti_anni leeftijd* hoe_oud wiek* ile_masz_lat věk ålder alder ikä* életkor* yaş* usia umur tuổi
    vârsta возраст* вік вікова сколько_вам_лет скільки_вам_років ηλικία العمر *年齢* *年代* *年龄* *年齡* 나이* 연령*
    *อายุ*
""")
ABOUT_OTHERS = word_pattern("""
    child* kid* son daughter partner* spouse pet* dog cat car first when started cutoff ideal prefer* should
    kind kinder* enfant* hijo* filho* ребен* дитин*
""")

_BELOW = word_pattern("""
    under below less younger unter moins menos menor* meno onder poniżej до младше менше kurang bawah dưới
    altı* *ต่ำกว่า* *未満* *미만*
""")
_UP_TO = word_pattern(
    "or_younger or_less or_under and_under and_younger up_to bis jünger o_menos ou_moins ou_menos *以下*"
)
_ABOVE = word_pattern("over above more_than older_than über plus_de más_de mais_de mayor_de powyżej старше более понад")
_FROM = word_pattern("""
    or_older or_more or_over or_above and_over and_above and_older and_up älter ab et_plus ou_plus o_más
    y_más en_adelante ou_mais от від и_старше ke_atas trở_lên üzeri *ขึ้นไป* *이상*
""")
_NUMBER = re.compile(r"\d+(?:[.,]\d+e\+\d\d?|[.,]\d(?!\d)|\.\d+)?")


def gender_of(answer: str) -> Gender | None:
    """The gender in `F`, `weiblich` or `Male / Еркек / Мужчина`. A sentence that only mentions one has none."""
    text, whole = fold(answer), unicodedata.normalize("NFKC", answer).casefold().strip(" .")
    found = [gender for gender, pattern in _GENDERS.items() if pattern.search(text)]
    is_short = all(len(wording.split()) <= 3 for wording in re.split(r"[/|]", text))
    return found[0] if len(found) == 1 and is_short else _ALONE.get(whole)


def ages_of(answer: str) -> tuple[int, int] | None:
    """The youngest and oldest age that an answer such as `25-34`, `60+`, `20s` or `Under 18` allows."""
    text = fold(answer)
    years = {float(number.replace(",", ".")) for number in _NUMBER.findall(text)}  # each language may repeat them
    if not 1 <= len(years) <= 2 or max(years) >= OLDEST + 1:
        return None
    first, last = int(min(years)), int(max(years))
    if first < last:
        return first, last
    if "≤" in text or "<=" in text or _UP_TO.search(text):
        return 0, first
    if re.search(r"<|^-|^u ?\d", text) or _BELOW.search(text):
        return 0, first - 1
    if re.search(r"\+(?!\d)|≥|>=|以上", text) or _FROM.search(text):
        return first, OLDEST
    if ">" in text or _ABOVE.search(text):
        return first + 1, OLDEST
    return (first, first + 9) if re.search(r"0('?s\b|代|대)", text) else (first, first)

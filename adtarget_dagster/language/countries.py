"""Countries, however they are named."""

import gettext
from functools import cache

import pycountry

from adtarget_dagster.language.folding import fold

# Everyday names that ISO 3166 does not have.
_COMMON_NAMES = {
    **dict.fromkeys(("uk", "great britain", "england", "scotland", "wales", "northern ireland"), "GB"),
    **{"russia": "RU", "turkey": "TR", "holland": "NL", "the netherlands": "NL", "korea": "KR", "uae": "AE"},
    **{"ivory coast": "CI", "palestine": "PS", "macau": "MO", "brunei": "BN", "kosovo": "XK", "xk": "XK"},
}
_LANGUAGES = "de fr es pt pt_BR it nl pl sv da nb_NO fi cs tr uk ru ar id th vi ja ko zh_CN zh_TW"


def country_code(text: str | None) -> str | None:
    """The ISO 3166 code of `de`, `DEU`, `Germany` or `Deutschland`."""
    name = fold(text or "").replace(".", "").strip()
    if len(name) < 2:
        return None
    return _english_names().get(name) or _translated_names().get(name)


@cache
def _names() -> dict[str, str]:
    kinds = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
    return {name: each.alpha_2 for each in pycountry.countries for kind in kinds if (name := getattr(each, kind, ""))}


@cache
def _english_names() -> dict[str, str]:
    return {fold(name).replace(".", ""): code for name, code in _names().items()} | _COMMON_NAMES


@cache
def _translated_names() -> dict[str, str]:
    catalogs = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [each]) for each in _LANGUAGES.split()]
    return {fold(catalog.gettext(name)): code for catalog in catalogs for name, code in _names().items()}

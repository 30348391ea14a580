"""What every draft must pass, whoever wrote it."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from adtarget_dagster.language.folding import essence, fold, word_pattern

# Google's limits for search ads, which are below the 40 and 125 that Meta advises.
HEADLINE_LENGTH, BODY_LENGTH = 30, 90

_OFFER = word_pattern("""
    free off sale discount* deal deals coupon* voucher* promo save saving* bargain* bonus complimentary cashback refund*
    money_back guarantee* warrant* trial giveaway win half_price gratis kostenlos* rabatt* gratuit* descuento* remise
""")
_MONEY = re.compile(r"[%$€£¥₹]")
_FREE_OF = re.compile(r"\w+-(free|off)\b|\boff-\w+|\bfree-\w+")
# These state a fact, so they must be the advertiser's words.
_BOAST = word_pattern("""
    best* top_rated leading finest cheap* lowest fastest affordable award* certified official* licensed proven
    recommended rated trusted loved famous organic natural vegan sustainabl* eco* ethical* fair_trade hand* homemade
    local* fresh* premium exclusive* limited new unlimited instant* fast overnight same_day next_day deliver* shipping
    ships shipped returns in_stock hurry last_chance ends gift* reward* offer* price* healthy cure* safe* only
    two three four five six seven eight nine ten twelve twenty dozen* hundred* thousand* million* half double percent
""")
_NUMBER_OR_LINK = re.compile(r"\d+(?:[.,]\d+)*|\w+\.[a-z]{2,}\b|[@#<>{}\[\]]")
# Ad platforms forbid copy that asserts or implies such things about its reader.
_PERSON = word_pattern("""
    aged your_age years_old year_olds in_your_*0s in_their_*0s over_*0s men women man woman male* female* ladies
    guys girls boys moms mums dads seniors retire* elderly teen* millennial* boomers gen_z singles divorced pregnant
    overweight depressed anxious disabled diabetic* unemployed in_debt income affluent gay lesbian* christian* muslim*
    jewish
""")


def width(text: str) -> int:
    """Google counts each Chinese, Japanese or Korean character twice."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def makes_an_offer(text: str) -> bool:
    return bool(_MONEY.search(text) or _OFFER.search(_FREE_OF.sub("", fold(text))))


def speaks_of_the_person(text: str) -> bool:
    return bool(_PERSON.search(fold(text)))


def find_fault(text: str, length: int, allowed: Iterable[str], written: Collection[str]) -> str | None:
    """Why a text may not run. `allowed` is the advertiser's words, and `written` the essence of the texts so far.

    An offer or a number must come with its whole claim: "Free delivery" is not "Free delivery over $30".
    """
    own = sorted((fold(each).rstrip(".!") for each in allowed), key=len, reverse=True)
    added = fold(text)
    for quote in own:
        added = re.sub(rf"(?<!\w){re.escape(quote)}(?![\w%]|[.,]\d)", " ", added)
    own_words = set(_BOAST.findall(" ".join(each for each in own if not makes_an_offer(each))))
    faults = {
        "too long or empty": not essence(text) or width(text) > length or not text.replace("\xa0", " ").isprintable(),
        "an invented offer": makes_an_offer(added),
        "an invented number or address": _NUMBER_OR_LINK.search(added),
        "an invented claim": not own_words.issuperset(_BOAST.findall(added.replace("-", " "))),
        "a personal attribute": speaks_of_the_person(added),
        "a duplicate": essence(text) in written,
    }
    return next((fault for fault, found in faults.items() if found), None)

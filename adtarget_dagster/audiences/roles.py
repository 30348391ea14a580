"""What each column of a customer list is for, told by its header and by its cells."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Literal

from adtarget_dagster.audiences.ages import Age, age_from_birth, read_age
from adtarget_dagster.audiences.columns import FileColumn
from adtarget_dagster.inputs.consent import SUBSCRIPTION_ANSWERS, answer_of
from adtarget_dagster.inputs.emails import find_addresses
from adtarget_dagster.inputs.headers import loose
from adtarget_dagster.language.demographics import ABOUT_OTHERS, ADULT, ASKS_AGE
from adtarget_dagster.language.folding import word_pattern
from adtarget_dagster.settings.audience import ColumnRole

Role = ColumnRole | Literal["consent_date", "attribute", "unreadable"]

# These are sought with the header's spaces taken out, since some tools write HASOPTEDOUTOFEMAIL.
_OPT_OUT = re.compile(
    r"opt(ed)?out|unsub|^(.*[^aeiou])?donot|^dont|donot(call|contact|e?mail|sell|share)|suppress|(black|block)list"
    r"|cleantime|nonsubtime|isdeleted|deceased|shouldforget|^no(marketing|ads|contact|e?mails?|newsletter|consent)$"
    r"|no[nt](subscribed|marketing)|(consent|permission).*(withdr|revo[ck]|denied|refused)|(withdr|revo[ck]).*consent"
    r"|spam(complain|report)|markedas?spam|limit(ed)?datause|restrict.*processing"
    r"|abgemeldet|abmeld|widerspruch|werbesperre|keinewerbung|desabonn|desinscri|nepascontacter|nocontactar"
)
_CONSENT = re.compile(
    r"consent|opt(ed)?in(?!g)|(accepts?|allows?|agreed?s?(to)?)(e?mail|sms|whatsapp)?(marketing|ads|promo)"
    r"|einwillig|zustimmung|toestemming|consenso|zgoda|samtycke|согласие"
)
_BIRTH = re.compile(
    r"birth|geburt|geboren|naissance|nacimiento|nascimento|nascita|geboorte|urodzen|рожден|生年月日|出生"
)

_OPT_OUT_WORDS = word_pattern("dnc dnd dne ccpa_opt* deleted blocked banned erased objected objection baja")
_BIRTH_WORDS = word_pattern("dob d_o_b yob born bday b_day cumpleaños jahrgang")
_AGE_WORDS = word_pattern("years_old yrs_old agegroup agerange ageband customerage")
_MINOR = re.compile(r"(is )?(a )?(minor|child|under ?age|under (1\d|21)|minderjahrig)( flag)?")
_ADULT = re.compile(r"(is )?(adult|of (legal )?age|(age )?over (18|21)|(18|21) (plus|or over|or older)|volljahrig)")
# A header that is one of these and otherwise only filler may hold a consent, such as "Email marketing: status".
_SUBSCRIPTION = word_pattern("""
    marketing marketable newsletter* subscribed subscriber subscription gdpr dsgvo rgpd ccpa privacy permission*
    contactable emailable mailable ads advertising promotions promotional personalization personalisation werbung
    ok_to can_contact can_email may_contact email_status
""")
_FILLER = word_pattern("""
    is has accept* allow* agree* wants receive* to for of e mail* email* contact* customer user member status state
    flag preference* pref* list ok c hs mailchimp woocommerce sms text phone call whatsapp personali* targeted
""")
_BY_PHONE = word_pattern("sms mms text texts whatsapp whats_app phone call* mobile telefon* telemarketing")
_OTHER_PURPOSE = word_pattern("push post postal direct_mail fax transactional welcome activation invite receipt*")
# A question such as "Can we contact you?" has one word of each.
_PERMITS = word_pattern("can may allow* ok okay happy agree* accept* want* wish* receive receives permit* send")
_TO_MARKET = word_pattern(
    "contact email* mail marketing newsletter* offers promo* ads advert* track* share sharing sell"
)
# Klaviyo's "Email Marketing Double Opt-In" is false for everyone who subscribed in one step.
_TECHNICAL = word_pattern("version id ids url link token hash key rate page language marketing_double_opt_in")
_HOW_IT_WAS_GIVEN = word_pattern("ip source method form code updated changed modified by type details in_level")
_WHEN = word_pattern("time timestamp date at on datum fecha since")
_NOT_A_PERSONS_AGE = word_pattern("""
    account domain company business lead record cookie deal ticket order days day months hours vehicle building home
    verified verification
""")
_NOT_A_BIRTH_DATE = word_pattern("""
    place country city state town name email* coupon discount reward* offer sent *ort *land lieu lugar *place
    *countryofbirth*
""")
_DAY_OR_MONTH = re.compile(r"( day|month)( c)?$|^(day|month) of")
_A_QUANTITY = word_pattern("""
    id no nr num* count* code total* sum avg average orders spent spend* amount value price revenue ltv clv aov score*
    rating rank points percent* pct rate size weight height days weeks months minutes visits views sessions opens
    clicks sent qty quantity items zip store region level tier discount balance employees likelihood probability usage
    since created joined join signup sign_up registered anniversary hire* founded first last start* date_added tenure
""")
_SOMEONE_ELSES = word_pattern("""
    owner* assistant* manager* rep agent referr* created_by modified_by updated_by spouse partner parent guardian
    emergency recipient sender from_address reply_to
""")
_EMAIL = re.compile(r"mail|correo|courriel")
_PHONE = re.compile(r"phone|tel[eé]?f|\btel\b|mobil|\bcell|whats ?app|\bsms\b|handy|movil|celular|msisdn")
_PHONE_CELL = re.compile(r"'?(\+\d[\d ().-]{7,}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})")
_PERSONAL = word_pattern("""
    *name* first last_n nom prenom nombre apellido* nome cognome *naam street *strasse line address_1 address_2
    addresse adresse direccion ip note* comment* description bio message latitude longitude lat lon lng url website
    linkedin* facebook instagram *password* pass token key secret id ids leid euid login ssn iban card passport fax
""")


def role_of(column: FileColumn, today: date) -> Role:
    return detail_role(column) or _consent_role(column) or _age_role(column, today) or _role_by_cells(column, today)


def detail_role(column: FileColumn) -> Literal["email", "phone", "ignore"] | None:
    """Whether it holds more addresses or numbers. Those of someone else, such as the sales rep, are ignored."""
    addresses = column.share(lambda cell: "@" in cell and find_addresses(cell))
    numbers = column.share(lambda cell: sum(map(str.isdigit, cell)) >= 7 and answer_of(cell) != "date")
    role: Literal["email", "phone"]
    if addresses > 0.5 or (addresses and _EMAIL.search(column.label)):
        role = "email"
    elif column.share(_PHONE_CELL.fullmatch) > 0.5 or (numbers and _is_headed_phone(column.label)):
        role = "phone"
    else:
        return None
    return "ignore" if _SOMEONE_ELSES.search(column.label) else role


def may_stand_in(column: FileColumn) -> bool:
    """Whether a column of details may be exported where the file has no standard one. A parcel may be a gift."""
    is_named = _EMAIL.search(column.label) or _PHONE.search(column.label)
    return bool(is_named) and not re.search("ship|deliver|fax|company", column.label)


def is_attribute(column: FileColumn) -> bool:
    """Whether rules may use it, which stores it: it must not name, locate or quote anybody."""
    label = re.sub(r"\b(first|last) (?!n)|(default )?address (?=city|country|prov|zip|state)", "", column.label)
    if not column.sample or not label or _PERSONAL.search(label) or label.endswith("address"):
        return False
    texts = [cell for cell in column.sample if re.search(r"[^\W\d]{2}", cell) and answer_of(cell) != "date"]
    is_prose = column.share(lambda cell: len(cell.split()) > 8 and "," not in cell) > 0.2
    return not is_prose and len(texts) <= max(50, 0.8 * column.sample.total())


def refuses_throughout(header: str, cells: Sequence[str]) -> bool:
    """Whether every cell is a refusal, or a date or a yes under a header such as UNSUB_TIME."""
    refusals = {"refused", "date", "yes"} if _OPT_OUT.search(loose(header)) else {"refused"}
    return bool(cells) and all(answer_of(cell) in refusals for cell in cells)


def is_headed_age(column: FileColumn) -> bool:
    label = column.label
    return bool(_is_headed_birth(label) or ASKS_AGE.search(label) or _AGE_WORDS.search(label))


def _is_headed_phone(label: str) -> bool:
    return bool(_PHONE.search(label)) and not _WHEN.search(label) and not label.endswith(" id")


def _is_headed_birth(label: str) -> bool:
    return bool(_BIRTH.search(label.replace(" ", "")) or _BIRTH_WORDS.search(label))


def _consent_role(column: FileColumn) -> Role | None:
    label, squeezed = column.label, column.label.replace(" ", "")
    says_out = _OPT_OUT.search(squeezed) or _OPT_OUT_WORDS.search(label)
    says_in = _CONSENT.search(squeezed)
    may_say_in = _SUBSCRIPTION.search(label) and not _FILLER.sub("", _SUBSCRIPTION.sub("", label)).strip()
    asks = _PERMITS.search(label) and _TO_MARKET.search(label) and _holds_answers(column)
    if not (says_out or says_in or may_say_in or asks) or _TECHNICAL.search(label):
        return None
    if not says_out and _HOW_IT_WAS_GIVEN.search(label) and not _holds_answers(column):
        return None
    answers = column.answers
    if re.search(r"opt in (opt )?out|opt out (opt )?in", label):  # a yes may mean either
        return "unreadable" if answers["yes"] + answers["no"] + answers["unknown"] else "consent"
    if says_out:
        return "unreadable" if answers["unknown"] > 0.9 * answers.total() else "opted_out"
    if _OTHER_PURPOSE.search(label):
        return "status" if answers["refused"] and not answers["not_subscribed"] else "ignore"
    if _WHEN.search(label) and not _holds_answers(column):
        # Mailchimp leaves its OPTIN_TIME blank for subscribers who were imported.
        return "ignore" if squeezed == "optintime" else "consent_date"
    # Under a plain header an odd answer is simply not a yes. Under a vague one it casts doubt on the column.
    tolerated = answers["yes"] + answers["subscribed"] if says_in else 0
    if answers["unknown"] + answers["date"] > tolerated:
        return "unreadable"
    if not says_in and answers["blank"] == answers.total():
        return "ignore"
    return "phone_consent" if _BY_PHONE.search(label) and "mail" not in label else "consent"


def _holds_answers(column: FileColumn) -> bool:
    return column.share(lambda cell: answer_of(cell) in ("yes", "no", "refused")) > 0.9


def _age_role(column: FileColumn, today: date) -> Role | None:
    label = column.label
    if (is_minor := _MINOR.fullmatch(label)) or _ADULT.fullmatch(label):
        return "unreadable" if column.answers["unknown"] else "minor" if is_minor else "adult"
    if not is_headed_age(column):
        return None
    if ABOUT_OTHERS.search(label) or _SOMEONE_ELSES.search(label):
        return _age_role_by_cells(column, today) or "ignore"
    if not _is_headed_birth(label):
        if _NOT_A_PERSONS_AGE.search(label):
            return "attribute"
        return "unreadable" if column.share(lambda cell: read_age(cell).unclear) > 0.5 else "age"
    is_part = _DAY_OR_MONTH.search(label) and column.share(lambda cell: len(cell) <= 2 or cell.isalpha()) == 1
    if is_part or _NOT_A_BIRTH_DATE.search(label):
        return "ignore"
    return "unreadable" if column.share(lambda cell: age_from_birth(cell, today).unclear) > 0.5 else "birth_date"


def _role_by_cells(column: FileColumn, today: date) -> Role:
    # Shopify's opt-in level says how a subscriber agreed, and is blank or unknown for many who did.
    if column.share(lambda cell: answer_of(cell) in SUBSCRIPTION_ANSWERS) > 0.5 and "level" not in column.label:
        answers = column.answers
        if answers["subscribed"] and sum(answers[answer] for answer in SUBSCRIPTION_ANSWERS) > answers.total() / 2:
            return "phone_consent" if _BY_PHONE.search(column.label) else "consent"
    if column.has_refusal():
        return "status"
    if _A_QUANTITY.search(column.label) or ABOUT_OTHERS.search(column.label):
        return "attribute"
    return _age_role_by_cells(column, today) or "attribute"


def _age_role_by_cells(column: FileColumn, today: date) -> Role | None:
    """Customers are mostly adults. Dates of purchases and sign-ups would make most of them children."""
    if column.share(_is_like_an_age) > 0.9 and (children := _share_of_children(column, read_age)):
        return "age" if children <= 0.5 else "ignore" if ABOUT_OTHERS.search(column.label) else "unreadable"
    if column.share(_is_like_a_date) > 0.9:
        children = _share_of_children(column, lambda cell: age_from_birth(cell.removeprefix("1970-01-01"), today))
        return "birth_date" if 0 < children <= 0.5 else None
    return None


def _is_like_an_age(cell: str) -> bool:
    """Counts and ratings have small values, which customers' ages do not."""
    return (read_age(cell).highest or 0) >= 8 and bool(
        re.fullmatch(r"\D{0,9}\d\d?(\.0|\D{1,4}\d\d)?[^\d%]{0,10}", cell)
    )


def _is_like_a_date(cell: str) -> bool:
    return answer_of(cell) == "date" or bool(re.fullmatch(r"(.*\W)?(19|20)\d\d", cell))


def _share_of_children(column: FileColumn, age_of: Callable[[str], Age]) -> float:
    ages = [(age, count) for cell, count in column.cells.items() if (age := age_of(cell).lowest) is not None]
    return sum(count for age, count in ages if age < ADULT) / max(sum(count for _, count in ages), 1)

"""The columns of the contacts by which Meta and Google can match a person whose address or number they do not know."""

import re
from collections.abc import Sequence

from adtarget_dagster.audiences.gates import AssignedColumn

_PREFIX = "((default )?address |billing |mailing |customer |contact )?"
# Whole headers, since "Owner first name" and "Shipping zip" may be someone else's.
_HEADERS = {
    "first_name": "first ?name|given ?name|fname|forename|vorname|prenom|nombre|voornaam",
    "last_name": "last ?name|family ?name|lname|surname|nachname|nom( de famille)?|apellidos?|achternaam|cognome",
    "postcode": "zip( ?code)?|(zip )?post(al)? ?code|plz|postleitzahl|code postal|codigo postal",
}


def address_columns(columns: Sequence[AssignedColumn]) -> dict[str, str]:
    """The columns of first_name, last_name and postcode, or none unless the file has all three."""
    found = {
        part: each.column.name
        for part, headers in _HEADERS.items()
        for each in sorted(columns, key=lambda each: -len(each.column.label))  # so the plainest header wins
        if not each.by_user and re.fullmatch(f"{_PREFIX}({headers})", each.column.label)
    }
    return found if len(found) == len(_HEADERS) else {}

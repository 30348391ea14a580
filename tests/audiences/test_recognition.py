import pytest

from adtarget_dagster.audiences.recognition import INPUTS
from adtarget_dagster.inputs.recognition import FileHead


@pytest.mark.parametrize(
    ("name", "header", "key"),
    [
        ("export.csv", "Record ID,Email", "contacts"),
        ("export.csv", "Email Address,First Name,Last Name,MEMBER_RATING", "contacts"),
        ("customers.csv", "email", "contacts"),
        ("abmeldungen.csv", "email", "suppress"),
        ("nonsubscribed_members_export.csv", "Email Address,First Name,Last Name,MEMBER_RATING", "suppress"),
        ("list.csv", "email,date", None),
    ],
)
def test_a_list_that_may_be_opt_outs_is_never_taken_for_contacts(project, name, header, key):
    head = FileHead(project.write(name, f"{header}\n{header.replace('mail', 'mail@example.com')}\n"))
    matches = [(match.evidence, kind.key) for kind in INPUTS if (match := kind.recognise(head)) and not match.problem]
    assert max(matches, default=(0, None))[1] == key


def test_an_anonymous_survey_is_not_contacts(project):
    head = FileHead(project.write("form.csv", "ID,Start time,Email,Tea?\n1,2026-01-01,anonymous,Yes\n"))
    assert not any(kind.recognise(head) for kind in INPUTS)

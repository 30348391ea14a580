"""The lists that the ad platforms take."""

from typing import NamedTuple


class Platform(NamedTuple):
    name: str  # of its file
    title: str
    hashes: tuple[str, ...]  # columns of `contacts`
    header: tuple[str, ...]  # columns beyond the hashes are left empty
    minimum: int = 100  # people
    maximum: int | None = None


PLATFORMS = (
    Platform("meta", "Meta", ("email", "phone"), ("email", "phone")),
    Platform("google", "Google", ("google_email", "google_phone"), ("Email", "Phone")),
    # X takes one kind of identifier in a list.
    Platform("x", "X", ("email",), ()),
    Platform("x_handles", "X (handles)", ("handle",), ()),
    Platform("x_phones", "X (phones)", ("google_phone",), ()),
    Platform("tiktok", "TikTok", ("email", "phone"), ("Email_SHA256", "Phone_SHA256"), minimum=1000),
    Platform(
        "linkedin",
        "LinkedIn",
        ("email",),
        ("email", "firstname", "lastname", "jobtitle", "employeecompany", "country", "googleaid"),
        minimum=300,
        maximum=280_000,  # it takes files of 20 MB
    ),
)

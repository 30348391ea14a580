"""The columns of the tables that are also made outside a build, or stood in for where a project lacks them."""

from adtarget_dagster.build import Column

IDENTITIES = [
    Column("alias", "VARCHAR", "An id in another source, such as a device or a handle."),
    Column("user_id", "VARCHAR", "The person who has it."),
    Column("shared", "BOOLEAN", "Whether several people have it. It then bars them all, but joins nothing."),
]
CONTACTS = [
    Column("user_id", "VARCHAR"),
    *(Column(name, "BLOB") for name in ("email", "google_email", "phone", "google_phone", "handle")),
    *(Column(name, "BIGINT") for name in ("email_key", "phone_key", "handle_key")),
    Column("keys", "BIGINT[]"),
    *(Column(name, "SMALLINT") for name in ("age_from", "age_to")),
    *(Column(name, "VARCHAR") for name in ("gender", "country")),
    *(Column(name, "BOOLEAN") for name in ("unclear_age", "consent", "opted_out", "in_unreadable_row")),
    *(Column(name, "BOOLEAN") for name in ("reachable", "placeholder", "erased")),
    # Only for a project that syncs. The names are the hashes of the first and the last, one after the other.
    *(Column(name, "BLOB") for name in ("meta_names", "google_names")),
    Column("postcode", "VARCHAR"),
    Column("consent_recorded", "BOOLEAN"),
    Column("attributes", "MAP(VARCHAR, VARCHAR)"),
]
ERASED_LINKS = [Column("user_id", "VARCHAR")]
PERSONS = [Column("user_id", "VARCHAR"), Column("person", "VARCHAR", "The least of the ids that are one person.")]
OPT_OUTS = [
    Column("entry", "BIGINT", "The same for all that one row of an opt-out file named."),
    Column("hint", "INTEGER", "22 bits of the key, by which most contacts are ruled out cheaply."),
    Column("mark", "BIGINT", "A salted key."),
    Column("exact_mark", "BIGINT", "If `mark` is that of an id however typed, that of the id as it was typed."),
    Column("id_shape", "INTEGER", "That id's length, negative for a number. NULL for an address."),
    Column("salt", "VARCHAR"),
]
OPTIONAL = {
    "contacts": CONTACTS,
    "identities": IDENTITIES,
    "erased_links": ERASED_LINKS,
    "persons": PERSONS,
    "order_lines": [
        Column("user_id", "VARCHAR"),
        Column("email_key", "BIGINT"),
        Column("account_id", "VARCHAR"),
        Column("refuses_marketing", "BOOLEAN"),
    ],
}


def schema_of(columns: list[Column]) -> dict[str, str]:
    return {column.name: column.type for column in columns}

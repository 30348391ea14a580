"""Gating, hashing and exporting a customer list, beside the pandas script that a team would write.

    python benchmarks/audiences.py [--scale 0.01]

The contacts are generated. The campaign is drawn from the followers of one account, so little other work is timed.
"""

import argparse
import hashlib
import sys

from harness import print_header, print_row, scratch

SIZES = (100_000, 1_000_000)
MEMBERS = 0.2  # of the contacts
OPT_OUTS = 0.02
SETTINGS = """
    [interests]
    follows = "follows.csv"
    segments = 1

    [[campaigns]]
    name = "delivery"
    interest = "roastery"
    k = {k}
    holdout = 0.1

    [audience]
    contacts = "contacts.csv"
    suppress = "opt_outs.csv"
    phone_region = "US"
"""


def generate(people: int) -> None:
    import numpy as np
    import pandas as pd

    rng, numbers = np.random.default_rng(0), range(people)
    contacts = pd.DataFrame(
        {
            "user_id": numbers,
            "email": [f"Person.{n}@Example.com" for n in numbers],
            "phone": [f"({201 + n // 10_000}) 555-{n % 10_000:04}" if n % 10 < 7 else "" for n in numbers],
            "age": rng.integers(15, 80, people),
            "gender": rng.choice(["female", "male"], people),
            "consent": rng.choice(["yes", "no"], people, p=[0.9, 0.1]),
        }
    )
    contacts.to_csv("contacts.csv", index=False)
    contacts.sample(frac=OPT_OUTS, random_state=0)[["email", "phone"]].to_csv("opt_outs.csv", index=False)
    contacts[["user_id"]][::2].assign(item="roastery").to_csv("follows.csv", index=False)


def with_pandas(k: int) -> None:
    """The gate and the three lists, with no removal lists, duplicate records, aliases or erasures."""
    import pandas as pd
    import phonenumbers

    def e164(text: str) -> str:
        return phonenumbers.format_number(phonenumbers.parse(text, "US"), phonenumbers.PhoneNumberFormat.E164)

    def hashed(cells: pd.Series) -> pd.Series:
        return cells.map(lambda text: hashlib.sha256(text.encode()).hexdigest(), na_action="ignore")

    people, opt_outs = (
        rows.assign(email=rows.email.str.strip().str.lower(), phone=rows.phone.map(e164, na_action="ignore"))
        for rows in (pd.read_csv("contacts.csv"), pd.read_csv("opt_outs.csv"))
    )
    barred = people.email.isin(opt_outs.email) | people.phone.isin(opt_outs.phone.dropna())
    follows = people.user_id.isin(pd.read_csv("follows.csv").user_id)
    chosen = people[follows & ~barred & (people.age >= 18) & (people.consent == "yes")].head(k)
    shown = chosen.sample(frac=0.9, random_state=0)
    email = hashed(shown.email)
    pd.DataFrame({"email": email, "phone": hashed(shown.phone.str[1:])}).to_csv("meta.csv", index=False)
    pd.DataFrame({"Email": email, "Phone": hashed(shown.phone)}).to_csv("google.csv", index=False)
    email.to_csv("x.csv", index=False, header=False)


def compare(people: int) -> None:
    k = max(int(people * MEMBERS), 1)
    size = f"{people:,} contacts, {k:,} members"
    with scratch() as bench:
        bench.python(__file__, "generate", people)
        bench.configure(SETTINGS.format(k=k))
        print_row("Export an audience", size, "adtarget", bench.adtarget("run", "exports"))
        with (bench.folder / "opt_outs.csv").open("a") as opt_outs:
            opt_outs.writelines(f"person.{n}@example.com,\n" for n in range(50))
        print_row("Export again after 50 opt-outs", size, "adtarget", bench.adtarget("run", "exports"))
        peer = bench.python(__file__, "with_pandas", k)
        print_row("Either", size, "pandas + phonenumbers", peer, "keeps no removal lists")


if __name__ == "__main__":
    steps = {"generate": generate, "with_pandas": with_pandas}
    if sys.argv[1:2] and sys.argv[1] in steps:
        steps[sys.argv[1]](int(sys.argv[2]))
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--scale", type=float, default=1.0)
        scale = parser.parse_args().scale
        print_header()
        for usual in SIZES:
            compare(int(usual * scale))

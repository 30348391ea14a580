"""How well the screen tells sensitive topics from ordinary ones, and how long it takes over many names.

usage: python benchmarks/sensitive.py [--names 100000]
"""

import argparse
import random
import tempfile
import time
import tomllib
from pathlib import Path

from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.sensitive import Screen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=100_000)
    count = parser.parse_args().names
    listed = tomllib.loads(Path(__file__).with_name("sensitive_topics.toml").read_text("utf-8"))
    topics = {label: [topic.strip() for topic in text.split(";")] for label, text in listed.items()}
    with tempfile.TemporaryDirectory() as folder:
        screen = Screen([], Encoder(cache=Path(folder)))
        for label, texts in topics.items():
            by_words, by_both = (sum(bool(each.topic_of(text)) for text in texts) for each in (screen.words, screen))
            print(f"Of {len(texts)} {label} topics, the words refuse {by_words}, and the whole screen {by_both}.")

        draw, words = random.Random(0), " ".join(topics["ordinary"]).split()
        names = [" ".join(draw.sample(words, 3)) for _ in range(count)] + topics["sensitive"]
        for run in ("first", "again"):
            start, found = time.perf_counter(), screen.topics_of(names)
            caught = len(found.keys() & topics["sensitive"])
            print(f"Among {count:,} generated names, {run}: {caught} caught in {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    main()

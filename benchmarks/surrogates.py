"""CPU time of surrogate mode against tag mode, and a count of distinct fake record numbers.

    python -m benchmarks.surrogates [--notes 500] [--ids 1000000] [--model none]

The notes are the five in sample_data/patient, which are dense in identifiers, each time about another person
with other numbers, so that no cache helps. Both modes read the same notes, in turns.
"""

import argparse
import random
import re
import time
from pathlib import Path

from faker import Faker

from anonymizer import Anonymizer
from anonymizer.core.keys import Key
from anonymizer.replace.ids import fake_id
from anonymizer.replace.keyed import Keyed

SAMPLES = Path(__file__).parents[1] / "sample_data" / "patient"


def varied_notes(count: int) -> list[str]:
    templates = [path.read_text(encoding="utf-8") for path in sorted(SAMPLES.glob("*.txt"))]
    faker, numbers = Faker("en_US"), random.Random(1)
    faker.seed_instance(1)
    notes = []
    for index in range(count):
        note = templates[index % len(templates)]
        for old, new in {
            "eleanor": faker.first_name_female(),
            "martin": faker.first_name_male(),
            "voss": faker.last_name(),
            "okafor": faker.last_name(),
            "4417023": str(numbers.randrange(10**6, 10**7)),
            "8841": str(numbers.randrange(1000, 10000)),
            "2019": str(numbers.randrange(1995, 2025)),
        }.items():
            for case in (str.lower, str.title, str.upper):
                note = re.sub(case(old), case(new), note)
        notes.append(note)
    return notes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=500)
    parser.add_argument("--ids", type=int, default=1_000_000)
    parser.add_argument("--model", default="default")
    options = parser.parse_args()

    notes = varied_notes(options.notes)
    tools = {mode: Anonymizer(mode=mode, models=[options.model]) for mode in ("tag", "surrogate")}
    # What the modes share is loaded beforehand. Loading the pools is part of the surrogates' time.
    for note in notes[:5]:
        Anonymizer(models=[options.model]).anonymize(note)
    seconds = dict.fromkeys(tools, 0.0)
    for index, note in enumerate(notes):
        for mode in sorted(tools, reverse=index % 2 == 0):
            start = time.process_time()
            tools[mode].anonymize(note, subject=str(index // 5))
            seconds[mode] += time.process_time() - start
    print(f"{len(notes):,} notes: tag {seconds['tag']:.2f} s, surrogate {seconds['surrogate']:.2f} s")
    print(f"surrogates cost {seconds['surrogate'] / seconds['tag'] - 1:+.1%} (target: at most +15%)")

    keyed = Keyed(Key.generate().derive("benchmark"))
    fakes = {fake_id(keyed, "MEDICAL_RECORD", str(4_000_000 + n)) for n in range(options.ids)}
    print(f"{options.ids:,} record numbers gave {len(fakes):,} distinct fakes")


if __name__ == "__main__":
    main()

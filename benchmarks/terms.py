"""The figures of docs/terms.md: python -m benchmarks.terms CORPORA

Each corpus is de-identified once, and the mechanism is then run on that many times.
"""

import argparse
import json
import random
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from anonymizer.engine.pipeline import Pipeline
from anonymizer.noise.words import normalized_words
from anonymizer.policy import Policy
from anonymizer.terms.mechanism import DEFAULT_DELTA, Mechanism, Person
from anonymizer.terms.reading import gather

_RUNS, _COMMONEST, _LONE_RUNS = 5, 200, 1000


def commonest_words(path: Path) -> list[str]:
    """Of the text before de-identification, so its names and dates count against the release."""
    texts = (json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines())
    counts = Counter(word for text in texts for word in normalized_words(text))
    return [word for word, _ in counts.most_common(_COMMONEST)]


def measure(name: str, people: Sequence[Person], epsilon: float, commonest: list[str]) -> None:
    mechanism = Mechanism(epsilon, DEFAULT_DELTA)
    users = Counter(word for person in people for word in set(" ".join(person[""]).split()))
    runs = []
    for _ in range(_RUNS):
        counts, noise = mechanism.release(people, [""])
        words = {term: count for (term, _), count in counts.items() if " " not in term}
        found = [word for word in commonest if word in words]
        errors = [abs(words[word] / users[word] - 1) for word in found] or [0]
        # With this many users, as many rarer words came out as commoner ones did not.
        needed = users.most_common()[len(words)][1]
        runs.append(
            (len(words), len(counts) - len(words), len(found), needed, noise, 100 * statistics.median(errors))
        )
    medians = " | ".join(f"{statistics.median(column):,.0f}" for column in zip(*runs, strict=True))
    print(
        f"| {len(people):,} {name} | {epsilon} | {medians}% | fewest of the commonest: {min(r[2] for r in runs)}"
    )


def lone_word(people: Sequence[Person]) -> None:
    """Its chance does not depend on the other people, so a few of them do."""
    mechanism, crowd = Mechanism(3, DEFAULT_DELTA), [*people[:10], {"": ["zebrafinch " * 1000]}]
    runs = (mechanism.release(crowd, [""]).by_term_and_category for _ in range(_LONE_RUNS))
    shown = sum(any("zebrafinch" in term for term, _ in counts) for counts in runs)
    print(f"a word that one person repeats 1,000 times appeared in {shown} of {_LONE_RUNS:,} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora / "text"
    print(
        "| People | Epsilon | Words | Phrases | Of the 200 commonest | People a word needs | Noise | Error |"
    )
    for name, file, settings in (
        ("chats", "sgd_service_chats", [(None, 1), (None, 3), (None, 8), (1000, 3), (200, 3)]),
        ("notes", "mts_dialog_notes", [(None, 3)]),
    ):
        path = folder / f"{file}.jsonl"
        people, _ = gather(Pipeline(Policy(subject_field="id")), [path], None, [""])
        random.Random(0).shuffle(people)
        for size, epsilon in settings:
            measure(name, people[:size], epsilon, commonest_words(path))
    lone_word(people)


if __name__ == "__main__":
    main()

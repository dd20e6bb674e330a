"""Derive the table of common words by which the language of a text is chosen.

python -m models.languages.build CORPORA
"""

import argparse
import gzip
import importlib
import math
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import wordfreq

from anonymizer.detect.ner.lexicon import MULTILINGUAL_MODEL, fold, load_lexicon
from anonymizer.language.evidence import ACCENT, BUNDLED, TABLE
from models.ner.sources import json_lines

# Frequencies are on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
_FLOOR, _FLOOR_OF_OTHERS = 3.5, 4.2
_OTHERS = "ca cs da fi fil hu id is lt lv nb pl ro sh sk sl sv tr vi".split()
# wordfreq lacks these. spaCy lists their function words.
_BY_STOP_WORDS, _STOP_WORD = "az et eu ga sq".split(), 6.0
_FUNCTION_WORDS = tomllib.loads(Path(__file__).with_name("function_words.toml").read_text(encoding="utf-8"))
_CLINICAL = ("aci_bench_notes", "mts_dialog_notes", "primock57_notes", "medmcqa", "pubmedqa")
_ABBREVIATION = 5.0
_NEVER_A_NAME = 5.3
_WORD = re.compile(r"[^\W\d_]{2,}(?:'[a-z]{1,2})?|[^\W\x00-\x7f]")


def _frequencies(language: str) -> dict[str, float]:
    if language in _FUNCTION_WORDS:
        return dict.fromkeys(_FUNCTION_WORDS[language].split(), _STOP_WORD)
    if language in _BY_STOP_WORDS:
        words = importlib.import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS
        return dict.fromkeys(words, _STOP_WORD)
    floor = _FLOOR if language in BUNDLED else _FLOOR_OF_OTHERS
    shares = wordfreq.get_frequency_dict(language, "small")
    return {word: zipf for word, share in shares.items() if (zipf := math.log10(share) + 9) > floor}


def _shorthand(corpora: Path) -> dict[str, float]:
    """English clinical writing is full of other languages' small words: po, od, na, si."""
    zipfs: dict[str, float] = {}
    for corpus in _CLINICAL:
        texts = (record["text"].lower() for record in json_lines(corpora / f"text/{corpus}.jsonl"))
        counts = Counter(word for text in texts for word in _WORD.findall(text))
        total = counts.total()
        for word, count in counts.items():
            if count >= 5:
                zipfs[word] = max(zipfs.get(word, 0), math.log10(count / total) + 9)
    for word in (corpora / "lists/abbreviations.txt").read_text(encoding="utf-8").lower().split():
        if len(word) <= 3:
            zipfs[word] = max(zipfs.get(word, 0), _ABBREVIATION - (len(word) - 2) * 0.7)
    return zipfs


def _is_name(word: str) -> bool:
    """People and places travel, so they say little about the language around them."""
    english, other = load_lexicon()[word], load_lexicon(MULTILINGUAL_MODEL)[word]
    return other.casing >= 7 or (english.casing >= 7 and bool(english.lists) and not 0 < other.casing <= 5)


def _table(corpora: Path) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = defaultdict(dict)
    for language in (*BUNDLED, *_OTHERS, *_BY_STOP_WORDS, *_FUNCTION_WORDS):
        for word, zipf in _frequencies(language).items():
            if _WORD.fullmatch(word) and (zipf >= _NEVER_A_NAME or not _is_name(word)):
                # People leave accents out.
                for spelling, penalty in ((word, 0), (fold(word), 0.5)):
                    if _WORD.fullmatch(spelling) and zipf - penalty > _FLOOR:
                        table[spelling][language] = max(table[spelling].get(language, 0), zipf - penalty)
        letters = Counter(letter for word in _frequencies(language) for letter in word if letter.isalpha())
        for letter, count in letters.items():
            if not letter.isascii() and count > letters.total() / 1500:
                table[ACCENT + letter][language] = _FLOOR + 1
    for unit in "mg ml kg cm mm".split():
        table.pop(unit, None)
    shorthand = _shorthand(corpora)
    for word, zipfs in table.items():
        # Each language's corpus quotes some of the others, and English most of all.
        least = max(zipfs.get("en", 0) - 1.3, max(zipfs.values()) - 2.3)
        for language in [language for language, zipf in zipfs.items() if zipf < least and language != "en"]:
            del zipfs[language]
        # Shorthand may cancel a word's evidence, but "mg" says nothing for English.
        if word in shorthand:
            zipfs["en"] = max(zipfs.get("en", 0), min(shorthand[word], max(zipfs.values())))
    return table


def _is_marker(zipfs: dict[str, float]) -> bool:
    return any(
        zipf >= (4.3 if language in BUNDLED else 5.0) and zipf - zipfs.get("en", 0) >= 1.5
        for language, zipf in zipfs.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    table = _table(parser.parse_args().corpora)
    alike = defaultdict(list)
    for word, zipfs in sorted(table.items()):
        steps = {language: round((zipf - _FLOOR) * 4) for language, zipf in zipfs.items()}
        if scores := " ".join(f"{language}={step / 4:g}" for language, step in steps.items() if step > 0):
            alike[scores].append(word)
    lines = [" ".join(sorted(word for word, zipfs in table.items() if _is_marker(zipfs)))]
    lines += [f"{scores}\t{' '.join(words)}" for scores, words in sorted(alike.items())]
    TABLE.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()

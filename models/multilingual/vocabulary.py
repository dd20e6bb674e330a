"""Cut the base model's 250,000 pieces down to those that the six languages use.

Pieces that differ only in case or accents become one, so that "muller" in a chat reads as "Müller" does.

python -m models.multilingual.vocabulary WORK
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file
from tokenizers import Regex, Tokenizer, normalizers
from tokenizers.models import Unigram

from models.multilingual.sources import LANGUAGES, lexicon_words

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES = 44_000
_WORDS = 150_000
_EMBEDDINGS = "embeddings.word_embeddings.weight"
# Training hides a piece by giving it number 0.
_SPECIAL = {"[MASK]": "<mask>", "[UNK]": "<unk>", "[CLS]": "<s>", "[SEP]": "</s>"}
_FOLD = [
    normalizers.NFKD(),
    normalizers.StripAccents(),
    normalizers.Lowercase(),
    normalizers.Replace("ß", "ss"),
]
_WORD_START = [normalizers.Prepend("▁"), normalizers.Replace(Regex(r"▁(?=[^\p{L}\p{N}])"), "")]


def _usage(base: Tokenizer, work: Path) -> dict[int, float]:
    """How much each piece is used, by Zipf's law, flattened so that the pieces of rare names stay."""
    words = [word[:2] for language in LANGUAGES for word in lexicon_words(work, language)[:_WORDS]]
    words += [(str(number), 5000) for number in range(2100)] + [(f"0{number}", 5000) for number in range(100)]
    usage: dict[int, float] = defaultdict(float)
    encodings = base.encode_batch_fast([word for word, _ in words], add_special_tokens=False)
    for (_, rank), encoding in zip(words, encodings, strict=True):
        for piece in encoding.ids:
            usage[piece] += (rank + 20) ** -0.8
    for spelling, piece in base.get_vocab().items():
        letter = spelling.removeprefix("▁")
        is_mark = letter == spelling and not letter.isalpha() and "\u2000" < letter < "\u2800"
        if len(letter) == 1 and (letter < "\u0180" or letter in "μαβγ" or is_mark):
            usage[piece] += 0.01 if letter.isascii() or not letter.isalpha() else 0.001
    return usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    base = Path(
        snapshot_download(BASE, allow_patterns=["config.json", "model.safetensors", "tokenizer.json"])
    )
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    scored = json.loads((base / "tokenizer.json").read_bytes())["model"]["vocab"]
    usage = _usage(tokenizer, work)
    folded = normalizers.Sequence([*_FOLD, _WORD_START[1]])
    variants = defaultdict(list)
    for piece in usage:
        if (spelling := folded.normalize_str(scored[piece][0])).strip() and spelling != "<unk>":
            variants[spelling].append(piece)
    kept = sorted(variants, key=lambda spelling: -sum(usage[piece] for piece in variants[spelling]))[:PIECES]

    weights = load_file(base / "model.safetensors")
    table = weights[_EMBEDDINGS]
    rows = [table[tokenizer.token_to_id(theirs)] for theirs in _SPECIAL.values()]
    vocabulary = [(ours, 0.0) for ours in _SPECIAL]
    for spelling in kept:
        pieces = variants[spelling]
        shares = np.sqrt([usage[piece] for piece in pieces])
        mean = np.average(table[pieces], axis=0, weights=shares)
        length = np.average(np.linalg.norm(table[pieces], axis=1), weights=shares)
        rows.append(mean * length / np.linalg.norm(mean))
        vocabulary.append((spelling, round(float(np.logaddexp.reduce([scored[n][1] for n in pieces])), 2)))
    weights[_EMBEDDINGS] = np.array(rows, np.float32)

    folder = work / "vocabulary"
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_bytes((base / "config.json").read_bytes())
    cut = Tokenizer(Unigram(vocabulary, unk_id=1))
    cut.normalizer = normalizers.Sequence([*_FOLD, *_WORD_START])
    cut.save(str(folder / "tokenizer.json"), pretty=False)


if __name__ == "__main__":
    main()

import random

from anonymizer.replace.words import TOKEN, tokens_in


def test_both_engines_find_the_same_tokens_in_ascii():
    generator = random.Random(0)
    for _ in range(2000):
        text = "".join(generator.choices("aBsS'' _-1.", k=8))
        quick, general = (
            [(t.span(), t.lastgroup) for t in ts] for ts in (tokens_in(text), TOKEN.finditer(text))
        )
        assert quick == general

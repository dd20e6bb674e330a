"""`--locale auto`, and dates that are written back in their language."""

import re

import pytest

from anonymizer import Anonymizer
from anonymizer.core.documents import Document, Handled, HandledSegment, Segment, Stretch
from anonymizer.core.keys import Key
from anonymizer.core.spans import Finding
from anonymizer.language import LANGUAGES
from anonymizer.language.calendars import CALENDARS
from anonymizer.policy import Policy
from anonymizer.replace.replacer import Numbering, Replacer

KEY = Key(bytes(32))


def replaced(locale, *mentions):
    """Each mention is a language, a label and a value. Equal values are one entity."""
    results, values = {}, [value for *_, value in mentions]
    for code, label, value in mentions:
        segment, finding = Segment(value), Finding(0, len(value), label, 1.0, "test", values.index(value))
        results[segment] = HandledSegment(segment, (finding,), languages=(Stretch(0, len(value), code),))
    replacer = Replacer(Policy(mode="surrogate", locale=locale, reference_year=2026), KEY)
    return [each.output for each in replacer.replace(Handled(Document(list(results)), results), Numbering())]


@pytest.mark.parametrize("code", sorted(set(LANGUAGES) - {"en"}))
def test_auto_is_the_locale_of_the_language(code):
    mentions = [
        (code, "PERSON", "Greta Lindemann"),
        (code, "LOCATION", "Kassel"),
        (code, "DATE_TIME", "03/04/2021"),
    ]
    assert replaced("auto", *mentions) == replaced(LANGUAGES[code].locale, *mentions)
    assert replaced("auto", *mentions) != replaced("en_US", *mentions)


def test_a_person_keeps_one_fake_across_languages_while_dates_follow_each():
    mentions = [
        (code, *each) for code in ("en", "de") for each in [("PERSON", "Greta"), ("DATE_TIME", "03/04/2021")]
    ]
    name, date, same_name, other_date = replaced("auto", *mentions)
    assert name == same_name == replaced("en_US", mentions[0])[0]
    assert [date, other_date] == replaced("en_US", mentions[1]) + replaced("de_DE", mentions[3])


def test_cells_follow_the_names_of_their_fields(tmp_path, cli):
    cli("keygen", "key")
    (tmp_path / "in.csv").write_text("Nachname;Geburtsdatum\nKranich;03.04.1980\n")
    for locale in ("auto", "de_DE", "en_US"):
        tool = Anonymizer(mode="surrogate", locale=locale, key_file="key", models=["none"])
        tool.run([tmp_path / "in.csv"], tmp_path / f"{locale}.csv")
    auto, german, english = ((tmp_path / f"{name}.csv").read_text() for name in ("auto", "de_DE", "en_US"))
    assert auto == german != english


@pytest.mark.parametrize(
    ("code", "value", "shape"),
    [
        ("de", "17. April 2021", r"\d+\. {} \d{{4}}"),
        ("de", "3. Jänner 2021", r"\d+\. {} \d{{4}}"),
        ("de", "13.-15. April 2021", r"\d+\.(?: {0} \d{{4}})?-\d+\. {0} \d{{4}}"),
        ("es", "4 de marzo de 2021", r"\d+ de {} de \d{{4}}"),
        ("fr", "1er mars 2021", r"\d+(?:er)? {} \d{{4}}"),
        ("fr", "3 au 5 mai 2021", r"\d+(?: {0} \d{{4}})? au \d+ {0} \d{{4}}"),
        ("it", "4 marzo 2021", r"\d+ {} \d{{4}}"),
        ("nl", "4 april 2021", r"\d+ {} \d{{4}}"),
        ("pt", "4 de agosto de 2021", r"\d+ de {} de \d{{4}}"),
    ],
)
def test_a_written_date_moves_and_stays_in_its_language(code, value, shape):
    (new,) = replaced("auto", (code, "DATE_TIME", value))
    assert new != value
    assert re.fullmatch(shape.format(f"(?:{CALENDARS[code][0].replace(' ', '|')})"), new)


def test_a_dotted_range_is_not_read_as_one_date():
    assert replaced("auto", ("de", "DATE_TIME", "3.-5.04.")) == ["[DATE_TIME_1]"]

import json
import random

import pytest

from anonymizer import Anonymizer
from anonymizer.detect.language import choose, language_of
from anonymizer.measure.canary_values import Inventor

SENTENCES = {
    "en": "We have not heard from the supplier since the last delivery.",
    "de": "Wir haben seit der letzten Lieferung nichts mehr gehört.",
    "es": "No sabemos nada del proveedor desde la última entrega.",
    "fr": "Nous n'avons plus de nouvelles depuis la dernière livraison.",
    "it": "Non abbiamo più notizie dopo l'ultima consegna.",
    "nl": "Wij hebben sinds de laatste levering niets meer gehoord.",
    "pt": "Não temos notícias do fornecedor desde a última entrega.",
    "pl": "Nie mamy żadnych wiadomości od ostatniej dostawy.",
    "sw": "Hatujapata habari kutoka kwa muuzaji tangu mzigo wa mwisho.",
    "cy": "Rydym wedi bod yn aros am y cyflenwr, ond does dim ateb eto.",
    "so": "Waxba kama aanan maqal shirkadda tan iyo markii ugu dambaysay.",
    "tr": "Son teslimattan beri tedarikçiden bir haber almadık.",
    "und-Cyrl": "После последней поставки новостей не было.",
    "zh": "上次交货以后我们没有收到消息。",
    "ja": "前回の納品から連絡がありません。",
}
UNREAD = "no loaded model reads"


def languages_in(text):
    return [(code, text[start:end]) for start, end, code in choose([text], [None], "en")[0]]


@pytest.mark.parametrize("code", SENTENCES)
@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_one_sentence_tells_its_language(code, recase):
    assert language_of([recase(SENTENCES[code])]) == code


@pytest.mark.parametrize(
    "text",
    [
        "Maria de la Cruz and Jan van der Meer, Los Angeles",
        "pt c/o sob, si denied, na 138, ca 2.3, 1 tab po od, de novo af",
        "GET /de/konto/ist?und=die&der=1 200 ms_de=4 das.ist.ein.host",
        "".join(f"seg {n} ikke 0\n" for n in range(200)),
        "TNF-α and IL-1β rose; 5 μg was given.",
        "The parcel went to 12 rue de la Gare, and then on to Rio de Janeiro.",
    ],
    ids=range(6),
)
def test_names_shorthand_and_code_stay_english(text):
    assert language_of([text]) == "en"


def test_a_reply_keeps_its_signature_and_the_thread_its_own_language():
    reply = f"{SENTENCES['de']}\n\nOttilie Brenk\n0221 4410\n\n"
    thread = f"{SENTENCES['en']}\n" * 3
    assert languages_in(reply + thread) == [("de", reply), ("en", thread)]


def report_of(cli, tmp_path, *arguments, stdin=""):
    result = cli("run", *arguments, "--report", "audit.json", stdin=stdin)
    assert result.status == 0
    return json.loads((tmp_path / "audit.json").read_text())


def test_the_report_counts_characters_by_language(cli, tmp_path):
    text = f"{SENTENCES['en']}\n\n{SENTENCES['fr']}"
    report = report_of(cli, tmp_path, "--model", "none", stdin=text)
    expected = {"en": len(SENTENCES["en"]) + 2, "fr": len(SENTENCES["fr"])}
    assert report["languages"] == report["files"][0]["languages"] == expected


@pytest.mark.parametrize("given", ["it", "IT", "it-CH", "it_IT"])
def test_the_option_settles_the_language(cli, tmp_path, given):
    report = report_of(cli, tmp_path, "--model", "none", "--language", given, stdin=SENTENCES["en"])
    assert list(report["languages"]) == ["it"] and report["policy"]["language"] == "it"


@pytest.mark.parametrize(("given", "remedy"), [("german", "such as en, de"), ("pl", "add --model")])
def test_a_language_that_cannot_be_used_is_refused(cli, given, remedy):
    result = cli("run", "--language", given, stdin="text")
    assert result.status == 2 and remedy in result.stderr and not result.stdout


def test_one_unread_sentence_is_warned_of_and_passes_the_check(cli):
    text = f"{SENTENCES['en']} " * 3 + f"{SENTENCES['pl']} {SENTENCES['en']}"
    result = cli("check", "-", stdin=text)
    assert result.status == 0 and f"{UNREAD} the language of some text (pl)" in result.stderr
    assert UNREAD in Anonymizer().anonymize(text).warnings[0]
    assert not Anonymizer(language="en").anonymize(text).warnings


@pytest.mark.parametrize("code", ["tr", "und-Cyrl", "zh"])
def test_a_document_that_no_model_reads_fails_the_check(cli, tmp_path, code):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(SENTENCES["en"])
    (tmp_path / "in/b.txt").write_text(SENTENCES[code])
    result = cli("check", "in")
    assert result.status == 2
    assert all(way in result.stderr for way in ("b.txt", "--language", "--model", "--exclude"))
    for way_out in (("--language", "en"), ("--model", "none"), ("--exclude", "b.txt")):
        assert cli("check", "in", *way_out).status != 2


def test_one_unread_record_among_many_fails_the_check(cli):
    records = [json.dumps({"note": SENTENCES[code]}) for code in ["en"] * 9 + ["ja", "en"]]
    result = cli("check", "-", "--format", "jsonl", stdin="\n".join(records))
    assert result.status == 2 and f"{UNREAD} its language (ja)" in result.stderr


def test_english_noise_refuses_another_language(cli):
    noise = "run", "--model", "none", "--noise", "tem", "--epsilon", "4"
    result = cli(*noise, stdin=SENTENCES["es"])
    assert result.status == 2 and "--vectors" in result.stderr and not result.stdout
    assert cli(*noise, "--language", "en", stdin=SENTENCES["es"]).status == 0


def test_a_short_cell_follows_its_column(cli, tmp_path):
    cells = [SENTENCES["de"], "Die Ware ist noch nicht angekommen.", "Storno"]
    (tmp_path / "in.csv").write_text("note\n" + "\n".join(cells) + "\n")
    report = report_of(cli, tmp_path, "in.csv", "-o", "out.csv", "--model", "none")
    assert report["languages"]["de"] == len("".join(cells))


@pytest.mark.parametrize("code", ["de", "es", "fr", "it", "nl", "pt"])
def test_canaries_are_written_in_the_language(code):
    own, english = (Inventor(random.Random(0), language) for language in (code, "en"))
    for label in english.weights:
        assert own.wording(label).count("{}") == 1 and "{" not in own.value(label)
    assert language_of(own.wording(label) for label in english.weights) == language_of(own.harmless) == code

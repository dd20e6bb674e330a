"""National numbers as people punctuate them. python-stdnum tests their check digits, and loads when one turns up."""

import importlib
import re
from functools import cache
from typing import NamedTuple

from anonymizer.detect.rules.context import is_quantity
from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of, words


class Number(NamedTuple):
    """`module` is python-stdnum's. Without one, the shape is proof enough."""

    module: str
    shape: str
    # One plain number in ten passes a check, so a shape that others share counts only in this language.
    language: str = ""


NUMBERS = (
    Number("de.idnr", r"\d\d \d{3} \d{3} \d{3}|\d{11}", "de"),
    Number("", r"\d{2,3}/\d{3,4}/\d{4,5}", "de"),  # Steuernummer
    Number("", r"\d\d ?[0-3]\d[01]\d{3} ?[A-Z] ?\d\d ?\d", "de"),  # Rentenversicherung
    Number("", r"[A-Z] ?\d{3} \d{3} \d{3}", "de"),  # Krankenversicherung
    Number("at.vnr", r"\d{4}[ -]?\d\d ?\d\d ?\d\d", "de"),
    Number("", r"756[. ]\d{4}[. ]\d{4}[. ]\d\d"),  # AHV
    Number("ch.ssn", r"756\d{10}"),
    Number("", r"CHE[- ]\d{3}\.\d{3}\.\d{3}"),
    Number("", r"\d\d\.[0-5]\d\.[0-3]\d-\d{3}[.-]\d\d"),  # Rijksregisternummer
    Number("be.nn", r"\d{6}[ -]\d{3}[ -]\d\d"),
    Number("be.nn", r"\d{11}", "nl"),
    Number("be.nn", r"\d{11}", "fr"),
    Number("nl.bsn", r"\d{9}|\d{4}[. ]\d\d[. ]\d{3}|\d{3}[. ]\d{3}[. ]\d{3}", "nl"),
    Number("fr.nir", r"[1278]\d{4}(?:\d\d|2[AB])\d{6} ?\d\d"),
    Number("", r"[12][ .-]\d\d[ .-][01]\d[ .-](?:\d\d|2[AB])[ .-]\d{3}[ .-]\d{3}(?:(?:[ .-]| ?[/|] ?)\d\d)?"),
    Number("fr.siret", r"\d{3} ?\d{3} ?\d{3} ?\d{5}", "fr"),
    Number("ca.sin", r"\d{3}[ -]\d{3}[ -]\d{3}", "fr"),
    Number("", r"[A-Z]{4} ?\d{4} ?\d{4}", "fr"),  # RAMQ
    Number("", r"(?:19|20)\d\d [01]\d ?[0-3]\d \d{3} ?\d\d", "fr"),  # Luxembourg's matricule
    Number("es.dni", r"\d\d?[. ]?\d{3}[. ]?\d{3}[ -]?[A-Z]|\d{8}-?[a-z]"),
    Number("es.nie", r"[X-Zx-z][ -]?\d\.?\d{3}\.?\d{3}[ -]?[A-Za-z]"),
    Number("es.cif", r"[A-W]-?\d\d\.?\d{3}\.?\d\d-?[\dA-J]", "es"),
    Number("", r"\d\d[ /-]\d{8}[ /-]\d\d", "es"),  # Seguridad Social
    Number("", r"[A-Z][AEIOUX][A-Z]{2}\d\d[01]\d[0-3]\d[HM][A-Z]{5}[A-Z\d]\d"),  # CURP
    Number("", r"[A-Z][AEIOUX][A-Z]{2}\d\d[01]\d[0-3]\d[A-Z\d]{2}[\dA]", "es"),  # A person's RFC
    Number("mx.rfc", r"[A-Z]{3,4}[ -]?\d{6}[ -]?[A-Z\d]{3}", "es"),
    Number("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dKk]"),
    Number("cl.rut", r"\d{7,8}-[\dKk]", "es"),
    Number("ar.cuit", r"[23]\d-\d\d\.?\d{3}\.?\d{3}-\d"),
    Number("co.nit", r"\d{3}\.\d{3}\.\d{3}-\d"),
    Number("uy.rut", r"\d{12}", "es"),
    Number("ec.ci", r"\d{9}-?\d", "es"),
    Number("pe.ruc", r"[12]0\d{9}", "es"),
    Number("do.cedula", r"\d{3}-\d{7}-\d"),
    Number("", r"[VE]-\d\d?\.?\d{3}\.?\d{3}", "es"),  # Venezuela's cédula
    Number("", r"\d{3}\.\d{3}\.\d{3}[-/]\d\d|\d\d\.\d{3}\.\d{3}/\d{4}-\d\d"),  # CPF and CNPJ
    Number("br.cpf", r"\d{3} ?\d{3} ?\d{3}[ -]?\d\d", "pt"),
    Number("br.cnpj", r"\d{8}/?\d{4}-?\d\d", "pt"),
    Number("", r"\d\d?\.\d{3}\.\d{3}-[\dXx]|[1278]\d\d \d{4} \d{4} \d{4}", "pt"),  # RG and CNS
    Number("", r"\d{7}-\d\d\.\d{4}\.\d\.\d\d\.\d{4}"),  # A Brazilian lawsuit
    Number("pt.nif", r"[1-35]\d\d ?\d{3} ?\d{3}", "pt"),
    Number("pt.cc", r"\d{8}[ -]?\d[ -]?[A-Z]{2}\d"),
    Number("it.iva", r"\d{11}", "it"),
    Number("", r"[A-Z]{3} [A-Z]{3} \d\d ?[A-T] ?\d\d [A-Z]\d{3} ?[A-Z]"),  # Codice fiscale
    Number("eu.vat", r"(?:ATU|BE|DE|ES|FR|IT|LU|NL|PT) ?[A-Z]?\d(?:[ .]?\d){6,10}(?:[A-Z]|B\d\d)?"),
    Number("cn.ric", r"\d{17}[\dX]"),
    Number("kr.rrn", r"\d{6}-[1-8]\d{6}"),
    Number("", r"784-(?:19|20)\d\d-\d{7}-\d"),  # Emirates ID
)
# After one of these, a number counts even if it is mistyped.
NAMES = words(
    """idnr steuernummer stnr steueridentifikationsnummer sozialversicherungsnummer rentenversicherungsnummer svnr kvnr
    ahv avs bsn burgerservicenummer sofinummer rijksregisternummer insz niss nir insee sécu ramq dni nie nif cif nuss
    curp rfc rut cuit cuil nit ruc cédula cedula cpf cnpj rg cnh cns pis fiscale"""
)
# In English these mean something else, or have a rule of their own.
_ONLY_IN_OTHER_LANGUAGES = words("rfc rg cns nit pis nir")
_SEVEN_DIGITS = re.compile(r"\d(?:[ ./A-Za-z-]?\d){6}")
# Where two people would share a fiscal code, these letters stand for its digits.
_DIGIT = r"[\dlmnp-v]"
_FISCAL_CODE = rf"[a-z]{{6}}{_DIGIT}{{2}}[a-ehlmprst]{_DIGIT}{{2}}[a-z]{_DIGIT}{{3}}[a-z]"


def passes_stdnum(module: str, number: str) -> bool:
    return not module or importlib.import_module(f"stdnum.{module}").is_valid(re.sub(r"[\W_]", "", number))


@cache
def _shapes(language: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(each.shape), each.module) for each in NUMBERS if each.language in ("", language)]


def _is_valid(text: Text, match: re.Match[str]) -> bool:
    shapes = _shapes(text.language.code)
    # "RFC" comes before the number of a standard, and before a Mexican taxpayer's, which begins with letters.
    return (match[0][:3].isalpha() or not is_quantity(text, match)) and any(
        shape.fullmatch(match[0]) and passes_stdnum(module, match[0]) for shape, module in shapes
    )


def _is_fiscal_code(text: Text, match: re.Match[str]) -> bool:
    """With digits in it, the shape is proof enough."""
    return not match[0].isalpha() or passes_stdnum("it.codicefiscale", match[0])


def rules(language: Language) -> list[Rule]:
    shapes = "|".join(each.shape for each in NUMBERS if each.language in ("", language.code))
    names = NAMES - _ONLY_IN_OTHER_LANGUAGES if language.code == "en" else NAMES
    return [
        Rule(
            "national-number",
            "ID",
            rf"{NUMBER_START}(?:{shapes}){NUMBER_END}",
            _SEVEN_DIGITS,
            (12, 24),
            0.92,
            _is_valid,
        ),
        Rule(
            "national-number-named",
            "ID",
            rf"(?i)\b{one_of(names)}\b(?:[ :#=.(/-]{{1,3}}[^\W\d]{{1,7}}\b){{0,3}}?[ :#=.°\"'-]{{1,4}}"
            r"(?P<value>(?-i:[A-Z]{1,4}-?)?(?=(?:[ ./-]?\d){6})\d++(?:[./-]\d++| \d{1,6}+(?![./-]\d\d[./-])){0,7}"
            r"(?:-?[a-z][a-z\d]{0,7}+| (?-i:[B-DF-NP-TV-XZ]))?)(?![^\W_])",
            names,
            (0, 64),
            0.86,
            lambda text, match: (
                not (
                    is_quantity(text, match)
                    or re.fullmatch(r"\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}-\d\d-\d\d", match["value"])
                )
            ),
        ),
        Rule(
            "fiscal-code",
            "IT_FISCAL_CODE",
            rf"(?i)(?<![^\W_]){_FISCAL_CODE}(?![^\W_])",
            re.compile(rf"\b{_FISCAL_CODE}\b"),
            (0, 1),
            0.92,
            _is_fiscal_code,
        ),
    ]

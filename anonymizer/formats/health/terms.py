"""Codes and their wordings: which are public, and which must still be read as text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from anonymizer.core.documents import Segment
from anonymizer.detect.memory import is_also_a_word, name_parts
from anonymizer.detect.ner.lexicon import CITY, FIRST_NAME, SURNAME, fold, load_lexicon
from anonymizer.detect.text import LETTERS
from anonymizer.formats.common.questions import is_public_oid
from anonymizer.formats.records import shapes
from anonymizer.formats.records.readers import Reader, read_any, read_code, read_constant, read_term

# Code systems and profiles that the whole world shares. Any other address can name the site that wrote it.
_PUBLIC_URI = re.compile(
    r"https?://(?:[\w-]+\.)*(?:hl7\.(?:org(?:\.[a-z]{2})?|[a-z]{2})|loinc\.org|snomed\.(?:info|org)"
    r"|unitsofmeasure\.org|(?:nlm|nci)\.nih\.gov|ama-assn\.org|who\.int|whocc\.no|(?:cms|cdc|fda|ahrq|healthit)\.gov"
    r"|nucc\.org|nubc\.org|ncpdp\.org|ada\.org|nema\.org|ihe\.net|w3\.org|x12\.org|iso\.org|iana\.org|ietf\.org"
    r"|radlex\.org|genenames\.org|hgvs\.org|sequenceontology\.org|ensembl\.org|obolibrary\.org|omim\.org|orpha\.net"
    r"|fhir\.(?:nhs\.uk|de|ch|nl|infoway-inforoute\.ca)|dmd\.nhs\.uk|nictiz\.nl|wpc-edi\.com|edqm\.eu"
    # Those who publish the terminologies of a whole country.
    r"|(?:healthterminologies|abs|pbs|aihw)\.gov\.au|ns\.electronichealth\.net\.au|standards\.digital\.health\.nz"
    r"|(?:gematik|kbv|bfarm|medizininformatik-initiative)\.de|esante\.gouv\.fr|ehealth\.fgov\.be|nrces\.in)(?:/\S*)?"
    r"|https?://(?:[\w-]+\.)*fhir\.org(?:/[\w./|#-]*)?|urn:(?:ietf|iso|ihe|dicom|hl7-org):[\w:.-]+"
)
# The names of HL7's table 0396, with the spellings that senders use for them.
_PUBLIC_NAME = re.compile(
    r"(?i)LN|LOINC|SCT|SNM\w*|SNOMED.*|I(?:9|10)\w*|ICD.*|C[45]|CPT.*|HC?PCS?|[CM]VX|NDC|RX ?NORM|UCUM|ISO.*|ANS\+"
    r"|HL7\d{4}|CDC\w+|NCIT|NIP\d+|PHIN\w+|NULLFL|UNII|MDC|DCM|NUCC|ATC"
)
# Counties, ZIP codes and named places have public code systems too.
_PLACES = re.compile(r"(?i)(?:urn:oid:)?2\.16\.840\.1\.113883\.6\.(?:93|231|245)|FIPS ?6[-_]4|.*fips-?county")
_URI = re.compile(r"https?://[\w./-]*\w(?![^\s,;)}])")
_MOST_WORDS = 6
_NUMBER_OR_DATE = re.compile(r"\d{5}|\d[/.-]\d+[/.-]\d|\d/\d")


def is_public_system(system: str) -> bool:
    return bool(_PUBLIC_URI.fullmatch(system) or _PUBLIC_NAME.fullmatch(system) or is_public_oid(system))


def is_public_uri(uri: str) -> bool:
    return bool(_PUBLIC_URI.fullmatch(uri))


def public_uris(text: str) -> Iterator[tuple[int, int]]:
    """Where they stand in a longer text. One that may end in a record's number is not taken on trust."""
    found = (uri for uri in _URI.finditer(text) if is_public_uri(uri[0]))
    return (uri.span() for uri in found if not re.search(r"\d{5}", uri[0]))


def codes_places(system: str) -> bool:
    return bool(_PLACES.fullmatch(system))


def public_reader(text: str) -> Reader:
    """A public code stays even where the sender has also used it as an id."""
    return read_term if " " in text or shapes.shape_of(text) else read_constant


def could_be_a_name(word: str, lists: int = FIRST_NAME | SURNAME | CITY) -> bool:
    entry = load_lexicon()[word]
    return len(word) > 2 and bool(entry.lists & lists) and entry.is_proper_name


def read_wording(value: str) -> str | None:
    """Text in a coded field with no code beside it. Somebody may have typed it, so only a short term is trusted."""
    words = LETTERS.findall(value)
    if len(words) > _MOST_WORDS or _NUMBER_OR_DATE.search(value) or any(map(shapes.is_name_word, words)):
        return read_any(value)
    return read_code(value)


PUBLIC_READERS, LOCAL_READERS = (read_term, read_constant), (read_code, read_wording)


def is_trusted(segment: Segment) -> bool:
    """Whether the segment's structure explains it, so that the model does not read it."""
    return not segment.label and (segment.coded or not segment.scan)


def repeatable(public: Iterable[Segment], local: Iterable[Segment]) -> set[str]:
    """The codes and terms that stay in a narrative. A site's own do so only if they cannot be a name or an id."""
    own = (segment.text.strip() for segment in filter(is_trusted, local))
    return {segment.text.strip() for segment in public} | {t for t in own if not shapes.could_identify(t)}


def names_in(segments: Iterable[Segment]) -> set[str]:
    """The parts of the names in a record's fields, but for those that are everyday words too."""
    parts = {part for s in segments if s.label == "PERSON" for part in name_parts(s.text.lower())}
    return {part for part in parts if len(part) > 2 and not is_also_a_word(part)}


def mentions(text: str, names: set[str]) -> bool:
    return not names.isdisjoint(map(fold, LETTERS.findall(text)))


def distrust_echoes(local: Iterable[Segment], segments: Sequence[Segment]) -> None:
    """A site's own codes and terms are read as text after all where they repeat a name or a number of the record."""
    names = names_in(segments)
    numbers = {s.text for s in segments if s.label in ("MEDICAL_RECORD", "US_SSN") and len(s.text) > 5}
    for segment in filter(is_trusted, local) if names or numbers else ():
        if segment.text in numbers or mentions(segment.text, names):
            segment.scan, segment.coded = True, False

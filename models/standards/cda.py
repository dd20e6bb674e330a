"""CDA R2 with the SDTC extensions as one table: for each type, the types of its child elements.

Under "" a data type has its family, which says how its attributes and text are read.
"""

from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

_XS = "{http://www.w3.org/2001/XMLSchema}"
# A type belongs to the nearest of these that it derives from.
_FAMILIES = "II CD TS TEL URL AD ADXP PN ON EN ENXP SC ST ED PQ INT REAL MO BL BN".split()


def _name(qualified: str) -> str:
    return qualified.rpartition(":")[2].removeprefix("POCD_MT000040.")


def table(folder: Path) -> dict[str, dict[str, str]]:
    schemas = [ElementTree.parse(path).getroot() for path in sorted(folder.rglob("*.xsd"))]
    shared = {
        e.attrib["name"]: e.get("type", "") for schema in schemas for e in schema.findall(f"{_XS}element")
    }
    bases: dict[str, str] = {}
    children: dict[str, dict[str, str]] = {}
    for found in (found for schema in schemas for found in schema.findall(f"{_XS}complexType")):
        name = _name(found.attrib["name"])
        derivation = next((e for e in found.findall("*/*") if "base" in e.attrib), None)
        bases[name] = "" if derivation is None else _name(derivation.attrib["base"])
        children[name] = {}
        for element in found.iter(f"{_XS}element"):
            child = _name(element.get("name") or element.attrib["ref"])
            if element.get("maxOccurs") != "0":
                children[name][child] = _name(element.get("type") or shared.get(child, ""))
    result: dict[str, dict[str, str]] = {}
    usual: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name in (name for name in children if not name.startswith("StrucDoc")):
        line = [name]
        while bases.get(line[-1]):
            line.append(bases[line[-1]])
        result[name] = {
            child: t for base in reversed(line) for child, t in children.get(base, {}).items() if t
        }
        for child, type_ in children[name].items():
            usual[child][type_] += 1
        if family := next((base for base in line if base in _FAMILIES), None):
            result[name][""] = family
    # For an element in a place where the schema lacks it: the type that its name mostly has.
    result["*"] = {child: types.most_common(1)[0][0] for child, types in usual.items()}
    result["*"] |= {"ClinicalDocument": "ClinicalDocument", "value": "ANY", "name": "EN"}
    return result

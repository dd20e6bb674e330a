"""Writes the OMOP schemas from the standard's own field lists.

python -m models.schemas.omop CHECKOUT

CHECKOUT is a copy of github.com/OHDSI/CommonDataModel (Apache 2.0); the bundled files come from commit f853f6e.
Data types and keys decide most columns. The patterns below settle the strings, after the standard's guidance.
"""

import csv
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

TARGET = Path(__file__).parents[2] / "anonymizer" / "data" / "schemas" / "tables"
VERSIONS = ("5.3", "5.4")
VOCABULARY = re.compile(r"concept.*|vocabulary|domain|relationship|drug_strength|source_to_concept_map")
# Patterns for "table.column". The first match counts.
HOLDS = {
    "codes": r".*concept_id(_\d)?|.*\.(\w*domain|\w*vocabulary)_id|.*\.(cohort|attribute)_definition_id",
    "ID": r".*\.(person_id|subject_id|provider_id|unique_device_id|production_id|specimen_source_id)"
    r"|(provider|visit_occurrence|visit_detail|care_site|location)\.(provider|care_site|location)_source_value"
    r"|.*\.family_source_value",
    "MEDICAL_RECORD": r"person\.person_source_value",
    "PERSON": r"provider\.provider_name",
    "ORGANIZATION": r"care_site\.care_site_name|cdm_source\.cdm_holder",
    "US_NPI": r"provider\.npi",
    "MEDICAL_LICENSE": r"provider\.dea",
    "ADDRESS": r"location\.(address_\d|zip)",
    "LOCATION": r"location\.(city|county|latitude|longitude)",
    "REGION": r"location\.(state|country_source_value)",
    "YEAR": r".*\.year_of_birth",
    "DATE_TIME": r"person\.(month|day)_of_birth|measurement\.measurement_time",
    "NRP": r".*\.(race|ethnicity)_source_value",
    "constants": r"cdm_source\.(\w+_date|\w+_version)",
    "answers": r"(measurement|observation)\.value_(source_value|as_string|as_number)",
    # Sites put their own record numbers and names here as often as codes.
    "categories": r".*\.(visit|visit_detail|note|specimen|episode|admitt\w+|discharge\w+|payer|plan|sponsor)"
    r"_source_value|.*\.(stop_reason|offset|nlp_system|term_exists)",
}
QUESTIONS = {"measurement": ["measurement_source_value"], "observation": ["observation_source_value"]}
# For the columns and tables that a site adds.
CODE_ENDINGS = ("concept_id", "concept_class_id", "domain_id", "vocabulary_id")
# Keys that the field list does not mark.
LINKS = {"subject_id": "person", "note_id": "note", "payer_plan_period_id": "payer_plan_period"}


def holds(table: str, column: str, kind: str) -> str:
    if VOCABULARY.fullmatch(table):
        return "constants"
    if found := next(
        (name for name, pattern in HOLDS.items() if re.fullmatch(pattern, f"{table}.{column}")), None
    ):
        return found
    if kind.startswith("date"):
        return "DATE_TIME"
    if kind in ("integer", "bigint", "float"):
        return "keys" if re.search(r"_id(_\d)?\Z", column) else "amounts"
    return "codes" if column.endswith("_source_value") or column == "lot_number" else "text"


def table_lines(table: str, fields: list[dict[str, str]]) -> list[str]:
    columns = {f["name"]: holds(table, f["name"], f["cdmDatatype"].lower()) for f in fields}
    key = next((f["name"] for f in fields if f["isPrimaryKey"] == "Yes"), None)
    links = {
        f["name"]: target
        for f in fields
        if (target := f["fkTableName"].lower() if f["isForeignKey"] == "Yes" else LINKS.get(f["name"]))
        and not VOCABULARY.fullmatch(target)
        and f["name"] != key
    }
    settings = {
        "needs": [*columns][:3],
        "key": key,
        "patient": next((name for name in ("person_id", "subject_id") if name in columns), None),
        "questions": QUESTIONS.get(table),
    }
    lines = ["", f"[tables.{table}]", *(f"{k} = {json.dumps(v)}" for k, v in settings.items() if v)]
    lines += [f'links.{name} = "{target}"' for name, target in links.items()]
    return [*lines, f"[tables.{table}.columns]", *(f'{name} = "{kind}"' for name, kind in columns.items())]


def main(checkout: Path) -> None:
    for version in VERSIONS:
        tables = defaultdict(list)
        source = checkout / "inst" / "csv" / f"OMOP_CDMv{version}_Field_Level.csv"
        with source.open(encoding="cp1252", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                tables[row["cdmTableName"].lower()].append(
                    row | {"name": row["cdmFieldName"].strip('"').lower()}
                )
        lines = [
            "# Written by models/schemas/omop.py from OHDSI's CommonDataModel (Apache 2.0).",
            "version = 1",
            f'name = "OMOP CDM {version}"',
            'signs = [["*_concept_id"], ["person_id", "visit_occurrence_id"]]',
            'patient = ["person_id"]',
            "[columns]",
            *(f'"*{ending}" = "codes"' for ending in CODE_ENDINGS),
            '"*concept_name" = "terms"',
            *(line for table, fields in tables.items() for line in table_lines(table, fields)),
        ]
        (TARGET / f"omop-{version}.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

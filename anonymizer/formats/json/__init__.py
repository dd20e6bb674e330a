"""Files of JSON. Each record goes to the reader of its dialect."""

from anonymizer.formats.common.description import Format

FORMATS = [
    Format(
        "jsonl",
        "json.jsonl",
        (".jsonl", ".ndjson"),
        looks_like=r'\s*\{\s*"[^\n]*(?:\}\s*(?:\n|\Z)|\Z)',
        has_fields=True,
    ),
    Format(
        "json",
        "json.json_file",
        (".json", ".geojson"),
        looks_like=r'[\s\[]*\{\s*"[^"\n]*"\s*:|\s*\[[\s\[]*"[^"\n]*"\s*(?:,\s*["\d\[{]|\]\s*\Z)',
        has_fields=True,
    ),
    # Resources are known by their "resourceType" in any JSON file. This name adds types that we do not know.
    Format("fhir", "json.json_file", has_fields=True),
]

"""Tables and records."""

from anonymizer.formats.common.description import Format


def _is_table(start: str) -> bool:
    from anonymizer.formats.records.delimited import is_table

    return is_table(start)


FORMATS = [
    Format(
        "csv",
        "records.delimited",
        (".csv", ".psv"),
        recognizes=_is_table,
        saved_as_text=True,
        has_fields=True,
    ),
    Format("tsv", "records.delimited", (".tsv", ".tab"), has_fields=True),
    Format("parquet", "records.parquet", (".parquet",), signature=rb"PAR[1E][\x00-\x1f]", has_fields=True),
]

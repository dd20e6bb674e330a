"""The standards of health records."""

from anonymizer.formats.common.description import Format

FORMATS = [
    Format(
        "hl7",
        "health.hl7",
        (".hl7", ".er7"),
        looks_like=r"\s*(?:MSH|FHS|BHS)\|\^~",
        saved_as_text=True,
        has_fields=True,
    ),
    # Any XML file is handed over where its root turns out to be of HL7 version 3.
    Format("cda", "health.cda", (".cda", ".ccd", ".ccda"), has_fields=True),
    # Likewise where it is in FHIR's namespace.
    Format("fhir-xml", "health.fhir_xml", has_fields=True),
]

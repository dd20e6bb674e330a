"""The kinds of identifier. Names follow Presidio's where it has one."""

import re

NAME_LABELS = frozenset({"PERSON", "LOCATION", "ORGANIZATION"})

NATIONAL_LABELS = frozenset(
    """US_SSN US_NPI MEDICAL_LICENSE UK_NHS UK_NINO ES_NIF ES_NIE IT_FISCAL_CODE IN_PAN IN_AADHAAR SG_NRIC_FIN
    FI_PERSONAL_IDENTITY_CODE PL_PESEL AU_TFN AU_ABN AU_MEDICARE""".split()
)
ID_LABELS = NATIONAL_LABELS | {"ID", "MEDICAL_RECORD", "CREDIT_CARD", "IBAN_CODE", "CRYPTO", "MAC_ADDRESS"}

HIDDEN_BY_DEFAULT = (
    NAME_LABELS
    | ID_LABELS
    | {
        "USERNAME",
        "ADDRESS",
        "DATE_TIME",
        "AGE",
        "PHONE_NUMBER",
        "EMAIL_ADDRESS",
        "URL",
        "IP_ADDRESS",
        "SECRET",
    }
)
# REGION is a country or a state. NRP is a nationality, or an ethnic or religious group.
KEPT_BY_DEFAULT = frozenset({"YEAR", "AGE_UNDER_90", "REGION", "NRP", "PROFESSION"})
ALL_LABELS = HIDDEN_BY_DEFAULT | KEPT_BY_DEFAULT

LABEL_NAME = re.compile(r"[A-Z][A-Z0-9_]{0,39}")

# What corpora and other models call our labels.
_OTHER_NAMES = {
    "PERSON": "PER NAME PATIENT DOCTOR STAFF FIRSTNAME LASTNAME GIVENNAME SURNAME FIRST_NAME LAST_NAME PRIVATE_PERSON",
    "LOCATION": "LOC GPE FAC CITY COUNTY LOCATION_OTHER",
    "ORGANIZATION": "ORG HOSPITAL HOSP COMPANY ORGANISATION",
    "ADDRESS": "STREET ZIP ZIPCODE POSTCODE STREET_ADDRESS PRIVATE_ADDRESS",
    "DATE_TIME": "DATE DATETIME DOB PRIVATE_DATE",
    "PHONE_NUMBER": "PHONE FAX TELEPHONE PRIVATE_PHONE",
    "EMAIL_ADDRESS": "EMAIL PRIVATE_EMAIL",
    "URL": "PRIVATE_URL",
    "IP_ADDRESS": "IP IPADDR",
    "MEDICAL_RECORD": "MEDICALRECORD MRN",
    "US_SSN": "SSN",
    "ID": "IDNUM ACCOUNT LICENSE HEALTHPLAN VEHICLE DEVICE BIOID",
    "SECRET": "PASSWORD",
    "REGION": "COUNTRY STATE",
    "NRP": "NORP",
}
_ALIASES = {alias: label for label, aliases in _OTHER_NAMES.items() for alias in aliases.split()}


def canonical_label(name: str) -> str:
    """Our name for a label from elsewhere. One that we do not know is only tidied."""
    tidy = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
    return _ALIASES.get(tidy, tidy)

"""HL7 v2.1 to 2.8.2 as one table: for each segment and each composite type, what its positions hold.

A position holds a composite type, a label, or one of the roles that `anonymizer.formats.health.hl7_values` reads.
"""

import importlib
import re
from collections import defaultdict

_VERSIONS = "2_1 2_2 2_3 2_3_1 2_4 2_5 2_5_1 2_6 2_7 2_8 2_8_1 2_8_2".split()
_CODED = ("CE", "CWE", "CNE", "CF")
_SIMPLE = {
    **dict.fromkeys(("DT", "DTM", "TS"), "date"),
    **dict.fromkeys(("NM", "SI", "SNM"), "number"),
    **dict.fromkeys(("ID", "IS", "TM"), "code"),
    **dict.fromkeys(("TX", "FT"), "prose"),
    "TN": "PHONE_NUMBER",
}
# Where the type says too little: a pattern for "POSITION TYPE name", and the role. The first match counts.
_BY_NAME = [
    (r"(PID_[234]|MRG_[124]) .*", "MEDICAL_RECORD"),
    (r"\w+ (DT|DTM|TS) .*birth.*", "birth"),
    (r"\w+ (ST|DTM) .*(version|_oid|coding_system_ver).*", "version"),
    (r"(CE|CWE|CNE|CF|CSU)_\d+ ST .*identifier", "code"),
    (r"(CE|CWE|CNE|CF|CSU)_\d+ \w+ .*(text|description)", "term"),
    (
        r"(OBX_7|SN_[13]|RI_2|TQ_[36]|OG_\d|RQ1_1|ARQ_1[24]|IN1_22) .*|\w+ ST .*(time_unit|rate_amount|units)",
        "measure",
    ),
    (r"(DG1_4|PR1_4|FT1_[89]|CDM_[34]|ITM_2|AL1_5|IAM_5|PSL_9|SFT_[34]|DRG_18) .*", "term"),
    (r"(XPN|XCN|PPN|PN|CNN?)_\d+ \w+ (suffix|prefix|degree|professional_suffix).*", "title"),
    (r"(FN_\d|\w+ ST (family_name|given_name|second_and|middle_init|called_by|addressee))[ \w]*", "PERSON"),
    (r"(ACC_9|IN3_15|IN3_21|SDD_7|CER_13) .*", "PERSON"),
    (r"\w+ ST .*(ssn|social_security).*", "US_SSN"),
    (r"\w+ ST (state_or_province|state_other.*)|(XAD|AD|LA\d)_\d+ ID country", "REGION"),
    (r"(SAD_\d|XAD_10) .*|\w+ ST (street_address|other_designation|zip_or_postal_code)", "ADDRESS"),
    (
        r"\w+ \w+ (city|other_geographic_designation|(\w+_)?county\w*|\w*birth_place|accident_location)",
        "LOCATION",
    ),
    (r"(PL_7|NDL_10|LA[12]_7) .*", "LOCATION"),
    (r"(PL|NDL|LA[12])_\d+ \w+ (point_of_care|room|bed|floor)|\w+ HD .*application.*|EI_2 .*", "other"),
    (r"XTN_4 .*|\w+ ST e_mail_address", "EMAIL_ADDRESS"),
    (r"XTN_([1678]|1[12]) .*", "PHONE_NUMBER"),
    (
        r"(HD_1|XON_1|AUT_3|IN2_1[23]|VND_3|OBX_15|OM1_5|PV1_39|ORC_17|CSR_3|PRA_9|IN2_4|CNN_9) .*",
        "ORGANIZATION",
    ),
    (r"\w+ ST .*(control_id|query_id|query_tag|transaction_id|batch_id)", "serial"),
    (
        r"(HD_2|EI_[13]|XON_3|XON_10|CNN_10|LOC_7|STF_14|STF_1|PRA_1|SLT_5|SID_3|RP_1|TXA_16|CX_2|RX1_23) .*",
        "ID",
    ),
    (r"\w+ (ST|NM) (id_number\w*|person_identifier|\w+_entity_identifier|\w+_universal_id)", "ID"),
    (r"\w+ ST (?!.*(model|catalog)).*(_number|_tax_id|_cert_pac)", "ID"),
    (r"\w+ ST .*(comment|description|text|notes?|instructions?|reason|title)", "prose"),
]


def _latest(kind: str) -> dict[str, tuple[str, str]]:
    """Types only ever grew at the end, so the latest serves every version. Some withdrawn ones turned into text."""
    merged: dict[str, tuple[str, str]] = {}
    for version in _VERSIONS:
        module = importlib.import_module(f"hl7apy.v{version}")
        for position, (_, _, type_, name, *_) in getattr(module, kind).items():
            earlier = merged.get(position, ("ST", ""))[0]
            lost_parts = type_ == "ST" and earlier not in ("ST", *_SIMPLE, *_CODED) and "CM" not in earlier
            if type_ not in (None, "WD") and not lost_parts:
                merged[position] = type_.removesuffix("_SIMPLE"), (name or "").lower()
    return merged


def table() -> dict[str, str]:
    positions = _latest("FIELDS") | _latest("DATATYPES")
    composites = {position.rpartition("_")[0] for position in _latest("DATATYPES")} - set(_SIMPLE)
    parts: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for position, (type_, name) in positions.items():
        owner, _, number = position.rpartition("_")
        role = next(
            (r for pattern, r in _BY_NAME if re.fullmatch(pattern, f"{position} {type_} {name}")), None
        )
        if role and role.isupper() and type_ in (*_CODED, "CX"):
            role = f"{type_}/{role}"
        if owner not in _SIMPLE and not owner.endswith("_SIMPLE"):
            parts[owner][int(number)] = (
                role or _SIMPLE.get(type_) or (type_ if type_ in composites else "other")
            )
    # A label on a code or a number applies to its value and wording, not to the name of its system.
    for derived in {role for roles in parts.values() for role in roles.values() if "/" in role}:
        type_, label = derived.split("/")
        parts[derived] = parts[type_] | dict.fromkeys((1,) if type_ == "CX" else (1, 2, 4, 5, 9), label)
    return {
        owner: " ".join(roles.get(n, "other") for n in range(1, max(roles) + 1))
        for owner, roles in parts.items()
    }

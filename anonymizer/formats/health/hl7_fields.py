"""What each position of an HL7 v2 message holds, by the data types of versions 2.3 to 2.8."""

# The label of each component, by data type.
COMPONENTS: dict[str, dict[int, str]] = {
    "XPN": {1: "PERSON", 2: "PERSON", 3: "PERSON", 15: "PERSON"},
    "XCN": {1: "ID", 2: "PERSON", 3: "PERSON", 4: "PERSON", 9: "ORGANIZATION", 14: "ORGANIZATION"},
    "CX": {1: "ID", 2: "ID", 4: "ORGANIZATION", 6: "ORGANIZATION"},
    "MRN": {1: "MEDICAL_RECORD", 2: "ID", 4: "ORGANIZATION", 6: "ORGANIZATION"},
    "XAD": {1: "ADDRESS", 2: "ADDRESS", 3: "LOCATION", 4: "REGION", 5: "ADDRESS", 6: "REGION"}
    | {8: "LOCATION", 9: "LOCATION", 10: "ADDRESS"},
    "XTN": {1: "PHONE_NUMBER", 4: "EMAIL_ADDRESS"} | dict.fromkeys((6, 7, 8, 12), "PHONE_NUMBER"),
    "XON": {1: "ORGANIZATION", 3: "ID", 6: "ORGANIZATION", 8: "ORGANIZATION", 10: "ID"},
    "PL": {4: "ORGANIZATION", 7: "LOCATION", 10: "ID", 11: "ORGANIZATION"},
    "HD": {1: "ORGANIZATION", 2: "ID"},
    "EI": {1: "ID", 3: "ID"},
    "EIP": {1: "ID", 2: "ID"},
    "NDL": {1: "PERSON", 7: "ORGANIZATION"},
    "SSN": {1: "US_SSN"},
    "PLACE": {1: "LOCATION", 2: "LOCATION"},
    "NAME": {1: "PERSON"},
}
COMPONENTS |= {
    "PN": COMPONENTS["XPN"],
    "CN": COMPONENTS["XCN"],
    "AD": COMPONENTS["XAD"],
    "TN": COMPONENTS["XTN"],
}
CODED = frozenset({"CE", "CWE", "CNE"})

# Dates are not listed, since they are known by their shape in any field but a number or a code.
_FIELDS = {
    "MSH": "HD 4 6, XON 22 23, CE 9 11 12 18 21",
    "FHS": "HD 4 6",
    "BHS": "HD 4 6",
    "EVN": "XCN 5, HD 7",
    "PID": "MRN 2 3 4, XPN 5 6 9, BIRTH 7, XAD 11, PLACE 12 23, XTN 13 14 40, CX 18 21, SSN 19, EI 20, HD 34, "
    "CE 10 15 16 17 22",
    "PD1": "XON 3 14, XCN 4, CX 10",
    "MRG": "MRN 1 2 4, CX 3 5 6, XPN 7",
    "NK1": "XPN 2 26 30, XAD 4 32, XTN 5 6 31 40 41, CX 12 33, XON 13, BIRTH 16, SSN 37, PLACE 38, CE 3 7",
    "PV1": "PL 3 6 11 42 43, CX 5 19 50, XCN 7 8 9 17 52, HD 39, NM 46 47 48 49",
    "PV2": "PL 1, XCN 13, XON 23, CE 3",
    "GT1": "CX 2 19 29, XPN 3 4 16 42 45, XAD 5 17, XTN 6 7 18 46, BIRTH 8, SSN 12, XON 21 51, PLACE 56, NM 27",
    "IN1": "CX 3 10 49, XON 4 9 11, XAD 5 19 44, XPN 6 16, XTN 7, EI 8 14 28 36, BIRTH 18, XCN 30, PLACE 52",
    "IN2": "CX 1 25 26 61, SSN 2, XCN 3, EI 6 8 10, XPN 7 9 22 40 49 52, XTN 50 53 58 63 64, XON 69 70",
    "IN3": "CX 2, XCN 3 8 14 25, NAME 15, XTN 16 19",
    "ACC": "PLACE 3, XCN 7, NAME 9, XAD 11",
    "ORC": "EI 2 3 4, EIP 8, XCN 10 11 12 19, PL 13, XTN 14 23, XON 21, XAD 22 24",
    "OBR": "EI 2 3, CE 4 31 44, XCN 10 16 28, XTN 17, EIP 29, NDL 32 33 34 35",
    "OBX": "CE 3 6 17, NM 7, XCN 16 25, EI 18 21, XON 23, XAD 24",
    "NTE": "TX 3, XCN 5",
    "SPM": "EIP 2 3, CE 4 7 8, CX 30 31",
    "DG1": "CE 3, XCN 16, EI 20",
    "AL1": "CE 2 3",
    "PR1": "CE 3, XCN 8 11 12",
    "ROL": "EI 1, XCN 4, XAD 11, XTN 12, PL 13, XON 14",
    "PRT": "EI 1 10, XCN 5, XON 8, PL 9, XAD 14, XTN 15",
    "PRD": "XPN 2, XAD 3, PL 4, XTN 5, EI 7",
    "CTD": "XPN 2, XAD 3, PL 4, XTN 5, EI 7",
    "TXA": "XCN 5 9 10 11 22 23, EI 12 13 14 15",
    "SCH": "EI 1 2 4 26 27, XCN 12 16 20, XTN 13 17 21, XAD 14 18, PL 15 19 22",
    "AIP": "XCN 3",
    "AIL": "PL 3",
    "FT1": "EI 2 23, CE 7 19 25, NM 10 11 12, PL 16, XCN 20 21 24",
    "RXA": "CE 5 7 17, NM 6, XCN 10, PL 11 27, XAD 28",
    "RXE": "CE 2 5, NM 3 4 10, XCN 13 14, EI 15",
    "RXO": "CE 1 4, NM 2 3, XCN 14 15",
    "RXD": "CE 2, NM 4, EI 7, XCN 10",
    "QRD": "XCN 8",
    "STF": "CX 2, XPN 3, BIRTH 6, XTN 10, XAD 11, EI 22",
}
FIELD_TYPES = {
    (segment, int(position)): group.split()[0]
    for segment, groups in _FIELDS.items()
    for group in groups.split(",")
    for position in group.split()[1:]
}

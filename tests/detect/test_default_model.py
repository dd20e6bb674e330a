"""The bundled model with its rules, by kind of fault. What is marked «so» must go, and all else must stay."""

import re

import pytest

from anonymizer import Anonymizer

TOOL = Anonymizer()
CASES = {
    "capitals": "PT «LORRAINE PETTIBONE» SEEN BY DR. «ANAND KRISHNAN». PLAN: DISCHARGE HOME",
    "lower case": "hey its «oluwaseun adebayo», i talked to «marcy» about my bill",
    "last name first": "Name: «Vandermolen, Curtis J.»\nStatus: stable",
    "initials and particles": "Signed by «J.R. van den Heuvel» and «Maria de la Torre».",
    "apostrophe and hyphen": "Mrs. «O'Shaughnessy-Patel» phoned, and «D'Angelo»'s wife came.",
    "bullets": "Present:\n- «Nguyen Thi Lan»\n- «Kwabena Osei»\nApologies: none",
    "words like names": "Grant access first. Will you mark it done? Then ask «Bill Hartley».",
    "names as verbs": "It never arrived. Mark the shipment as lost. Pat the tofu dry.",
    "drugs": "Switched from Eliquis to Xarelto; «Teresa» tolerates Ozempic.",
    "eponyms": "Crohn's disease, Bell's palsy, negative Romberg, Glasgow Coma Scale 15.",
    "abbreviations": "Hx of MI and CA, to the ED then ICU. Lives in «Spokane».",
    "false titles": "Echo shows mild MR. New AF since then. I spoke with MR. «Young» today.",
    "fractions": "Pain 7/10, 3/6 systolic murmur, born at 36 2/7 weeks, BP 118/76. Seen «11/23».",
    "durations": "Three days ago, for 2 weeks, since 2015, next Tuesday at 10:30.",
    "ages": "Her mother is «93» years old and her son is 41.",
    "addresses": "Send it to «4410 Old Mill Road, Apt 2», «Fresno», CA «93650».",
    "countries and states": "She moved from Portugal to «Tucson», Arizona.",
    "organizations": "Transferred from «Cedars-Sinai»; he works at «Brightwater Logistics».",
    "counters": "copied size=524288000 in 1200 ms, rows=918273645, exit code 137",
    "code": "Upgrade to 2.14.1, edit config.py and call user.name in main.rs.",
    "ranks and letters": "Present: Cllr «Imogen Strand», Sgt «Paulo Neves» and «Ada Whitcombe», RN BSN",
    "last initial": "Thanks for covering, «Bronwen T»\nTube labelled «Achterberg, R».",
    "badge": "Stopped by Officer «Delgadillo» #«30917» at dusk.",
    "other scripts": "Please invite «박지훈» and «Оксана Мельник» to the review.",
    "public codes": "Billed CPT 93000 today. We patched CVE-2023-38545. Enter it as MM/DD/YYYY; we are open 24/7.",
    "a rank as a surname": "I then spoke to Mr. «Sergeant».",
    "a degree as a surname": "PATIENT: «CHIDI MBA»",
    "a cued number like a public code": "Policy no. «CPT-884213» lapsed.",
    "a number too long for a public code": "She sent «CPT-884213» and «ISO-2024-00317» back, citing ISO 8859-1.",
    "a host like a package": "The portal at «net.harlow.local» threw org.springframework.beans.BeansException.",
    "lost spaces": "Please thankMrs«Okonjo» for the flowers.",
    "a name that an email repeats": "Advice for a 55-year-old, «Susan Darrow» (Email: «susan.darrow@example.com»)?",
    "initials that abbreviate something": "Seen by «MC» this morning. Checked by: «DP»",
    "vertebrae": "MRI: disc bulge at T-11/12 and T-10/11, stenosis at C-5/6.",
    "next field": "Patient: «Hana Sato»\nDiagnosis: Asthma",
    "our own tags": "[PERSON_1] saw Dr. [PERSON_2] at [ORGANIZATION_1] on [DATE_TIME_1], MRN [MEDICAL_RECORD_1].",
}


@pytest.mark.parametrize("kind", CASES)
def test_exactly_the_marked_words_are_hidden(kind):
    text = re.sub("[«»]", "", CASES[kind])
    hidden = " ".join(text[finding.start : finding.end] for finding in TOOL.detect(text))
    assert re.findall(r"\w+", hidden) == re.findall(r"\w+", " ".join(re.findall("«([^»]*)»", CASES[kind])))


def test_a_name_is_found_wherever_the_windows_are_cut():
    for words in range(70, 100):
        text = (
            "and so on " * (words // 3)
            + "so " * (words % 3)
            + "we met Henrietta Okonkwo there "
            + "and so on " * 40
        )
        assert "Henrietta Okonkwo" in [text[finding.start : finding.end] for finding in TOOL.detect(text)]


@pytest.mark.parametrize("heading", ["MRN", "NPI"])
def test_a_lone_heading_is_no_name(heading):
    assert TOOL.detect(heading) == []

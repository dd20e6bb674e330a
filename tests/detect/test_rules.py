"""Each rule's evidence: what it must match, marked «so», and what no rule may touch."""

import re
import subprocess
import sys

import pytest

from anonymizer.detect import attributes
from anonymizer.detect.rules import GENERAL, NAMES, checksummed, fallback, rules_for
from anonymizer.detect.rules.rule import RuleSet
from anonymizer.detect.text import Text
from anonymizer.language import ENGLISH

ALL_RULES = {
    rule.name: rule
    for rule in [
        *rules_for(ENGLISH, (*GENERAL, *NAMES, attributes.rules)),
        *fallback.rules(),
        *checksummed.RULES,
    ]
}

# Rule -> texts. One without «» is a near miss, which the rule must leave alone.
EVIDENCE = {
    "national-number": ["was «756.1234.5678.97»", "as «12.345.678-Z» or 12.345.678-A", "sold 111222333"],
    "national-number-named": ["her CPF is «123 456 789 00»", "DNI: «1234567-b».", "see RFC 123456"],
    "fiscal-code": ["«rssmra85t10a562s»", "«RSSMRA85T10A56NH»", "transportsmanual"],
    "number-in-unspaced-text": ["工号是«20458817»的员工", "合计12500000元", "lot 20458817"],
    "email": ["to «o'neil+x@ward.hospital.local».", "<«zoë@bücher.de»>", "install left-pad@1.3.0"],
    "email-spelled": [
        "mail «tkovac [at] example [dot] org» today",
        "it is «rvance at gmail dot com»",
        "have a look at example.com",
    ],
    "url": ["(see «https://x.example/a_(b)?q=1»).", "file:///etc/hosts"],
    "url-defanged": [
        "went to «hxxps://pay[.]example[.]org/a/login», then",
        "hxxp is a[.]b, and https://example.org",
        "from «pay-portal[.]top»",
        "re.compile('[.]x') and rows.extend(other[:])",
    ],
    "chat-nickname": [
        "10:31 <+«FrostyBadger»> it builds\n[10:32:07] < «Teapot»> not here\n10:33 <bridge> [dev] <«tvoss_84»> hi",
        "10:31:02 <info> started\n10:31:03 <MainThread> done\n10:31 <ERROR> no\nat 10:31 <tvoss> said",
    ],
    "user-in-domain": [
        r"assigned to ORLANE\«tvoss4» and HQ-EU\\«imke.darrow» today",
        r'print("DONE\nexiting"), HEAD\x00, HKLM\software, TEMP\out.txt, BUILD\bin\x and ORLANE\administrator',
    ],
    "url-path": [
        "order at «forms.example.dev/h7Kq2» by noon",
        "see config.dev, lib/x.so/y and self.me/total",
    ],
    "quoted-author": [
        "«OutbackMama77» wrote on Apr 2:\n> «tvoss» wrote:",
        "Someone wrote: it\nso tvoss wrote on Monday",
    ],
    "url-www": ["at «www.example.me/jo», then", "www. is a prefix"],
    "url-domain": ["visit «rosas-bakery.co.uk/menu».", "run setup.py, read user.id", "import java.io"],
    "ipv4": [
        "from «10.2.33.4»:8080",
        "version 10.2.33.4",
        "300.1.1.1",
        "is 0.12.0.0",
        "Chrome/120.0.0.0",
        "1.3.6.1.4.1",
    ],
    "ipv6": ["[«2001:db8::8a2e:7334»]:443", "addr «fe80::1»%eth0", "xs[1::2] std::vector 12:30:45:10"],
    "mac": ["hw «00:1B:44:11:3A:B7»", "«001b.4411.3ab7»", "12:30:45"],
    "phone-north-america": [
        "the back line «412-555-0134 x208»",
        "«(415) 555-0132 x12»,",
        "«(415)\n555-0132» or «415-555-\n> 0133»",
        "«1-800-555-0199»,«415-555-0133»",
        "total: 415 555 0132",
    ],
    "phone-international": [
        "Tel: «++33 1.44.00.21.82»",
        "ring «+44 (0)20 7946 0958».",
        "«+919876543210»",
        "up +12 345",
    ],
    "phone-national": ["«06 12 34 56 78»", "«07700 900123»", "on 01.02.2020 10", "0700 1500 2300"],
    "phone-cued": ["call me on «555-0142»", "Tel: «91 234 56 78»", "called 2021-03-04"],
    "phone-extension": ["pager #«4417»", "knee extension 120"],
    "handle": [
        "thanks @«mira_k»!",
        "@property\ndef x",
        "@types/node",
        " * @rows: a table\n * Counts @rows for @«mira_k»",
        "ping @everyone",
        "tired @work",
        '@loaders = "v1"',
    ],
    "chat-user-id": ["<@«U9QW4T2ZX»> and <@!«80351110224678912»>", "by «U07HD3K9PWA»", "<@WAREHOUSES> U0100"],
    "user-in-path": [
        "/home/«tkovac»/x",
        "C:\\Users\\«Jo Bloggs»\\Desktop",
        "/home/runner/work",
        "/api/home/page",
    ],
    "user-field": ["user=«tkovac» port=22", "username: required", "user=root"],
    "ssn": ["«123-45-6789»", "«123 45 6789»", "9123-45-6789"],
    "ssn-cued": ["SSN «123456789»", "ssn: «XXX-XX-1234»", "ssn unknown"],
    "card-grouped": ["«4000 1234 5678 9011»", "«4000-1234  5678-9011»", "2018 2019 2020 2021"],
    "card-luhn": ["«4111111111111111»", "4111111111111112"],
    "last-digits": ["card ending in «4242»", "****«4242»", "last_four=«0196»", "the year ending 2020"],
    "iban": ["«GB00 WEST 1234 5698 7654 32» FROM", "GB29 IS A CODE"],
    "record-number": ["MRN: «4417023»", "patient_id=«A-20931»", "MRN «441 702 31» was", "page 4417023"],
    "id-cued": ["passport no. «X1234567»", "Member ID «ZGP 884213»", "id 7"],
    "id-named": ["claim #«CL-2291-B»", "order «5520917»", "plan 1200 mg", "invoice 2021-03-04", "case 12"],
    "id-prefixed": ["see «QX-4471902».", "CVE-2021-442280", "NCT01234567"],
    "land-parcel": [
        "Plots nos. «112, 113 and 118/4».",
        "APN: «512-330-018»",
        "plot «77/3» in",
        "plot 3 of the paper",
    ],
    "number-spoken": [
        "it's «oh two six, double four nine one» ok",
        "one two three four five six seven",
        "two or three",
    ],
    "military-address": ["«PSC 802, Box 74, APO AE 09499»", "«USS Larkin\nFPO AP 96667»", "apo A1 12345"],
    "date-lone-day": ["back on the «21st», then", "on the 3rd floor", "by the 2nd and 3rd rounds"],
    "court-docket": ["No. «2:19-cv-04412-JAK»", "19-cv"],
    "court-ecli": [
        "see «ECLI:NL:RBAMS:2031:4410».",
        "«ECLI:DE:BGH:2031:140231UXIZR1.30.0», at 4",
        "«EU:C:2031:317»",
        "an ECLI:NL code",
    ],
    "court-citation": [
        "admitted (2031) 3 CT 12 hours apart",
        "Voss v Orlane «(2031) 71 EHRR 12», «[2031] Ch. 12», «[2031] 1 P & CR 12» and «[2031] UKSC\n4»",
        "[2031] ISO 9001 and [2031] RFC 8446, by Voss (2031) 40 Years 12",
        "Voss v Orlane «[2031] EWCA Civ 412», «[2031] 2 All ER 90» and «[2030] A.C. 7».",
        "«[2031] Ch 44» at 50",
        "as Voss [2031] shows in 40 cases, and [2031] Table 2",
        "[2031] INFO 10:31:02 started",
    ],
    "court-citation-american": [
        "R v Orlane, «2031 SCC 3»",
        "Mar 2031 SCC 2 lesions excised; in 2030 TCC 3 cm",
        "«701 U. S., at 334»; «701 U. S.\n12»; «388 Ala. 298», 301 (2031); «701 US 460» (2031); «45 Cal. 4th 12»",
        "on 12 Jan. 2031, 4 Fig. 2 and 40 US 500 stores",
        "«912 F.3d 4410», 4412; «88 F. Supp. 2d 901»; «701 U.S. 12»; «45 N.E.2d 310»; «2031 ONCA 77»",
        "at 4 P. 12 and in 2031 USD 400, from 10 A. 5 more; in 2031 U.S. 500 firms; mars 2031 FC 80",
    ],
    "court-docket-european": [
        "Case «T-79/31» was joined",
        "bulge at T-11/12 and T-10/11, T-101/99 overnight, 10 U 120/80, day 2 Ca 10/12",
        "Az. «1 BvR 9873/31», «VI ZR 410/31», «7 U 199/31» and Case «C-931/31».",
        "2 RR 120/80, 10 U 12/24 and C-5/16, at T-12/2031",
    ],
    "court-citation-continental": [
        "«HFD 2031 ref. 12», «Rt. 2031 s. 410», «KKO:2031:7», «BGHZ 412, 88» and «BGE 161 III 20»",
        "Rt 2031 mg, RH 45, BGE 12, RH 2031-12, ATF 4, 12",
    ],
    "uuid": ["«123e4567-e89b-12d3-a456-426614174000»", "123e4567-e89b-12d3"],
    "machine-readable-zone": [
        "«P<UTOQUILL<<MARA<JUNE»<<<<<<<<<<<<<<<<<<<<<<<\n«X104422818UTO7903141F3002219<<<<<<<<<<<<<<06»",
        "<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<< HEAD",
        "MASK = FLAG_A<<SHIFT_B",
    ],
    "vin": ["«1HGCM82633A004352»", "12345678901234567"],
    "date-day-month": [
        "«07FEB1961»",
        "the «3rd of May, 2020»",
        "«4 June»",
        "status: «9 Oct»",
        "option 2 may help",
        "retries 12\nAug  3 09:10:11 gw",
        "sent «3 May»\n2021-05-04 09:10 up",
    ],
    "date-month-day": ["«March 4th»", "«Sept. 3, '21»", "«June twenty-first»", "they march 5 miles"],
    "date-month-year": ["since «May 2019»", "since 2019"],
    "date-foreign": ["el «12 de marzo de 2016»", "am «3. März 2020»", "«3 de mayo»", "Mayo Clinic, Mars 4"],
    "date-joined": ["«10/Oct/2023»:13:55", "«2021-Mar-04»", "10/Octane"],
    "date-iso": ["«2021-03-04T10:00:00+01:00»", "«2021/3/4»", "2021-13-04", "version 2021.3.4"],
    "date-numeric": [
        "«3/6/21»",
        "address updated from «03/05/2021»",
        "«24.12.1999»",
        "DOI «10/03/25»",
        "v 1.2.10",
        "5/10/20 mg",
        "14/18/20",
    ],
    "date-compact": ["dob «19610207»", "size=19610207"],
    "date-month-number": ["exp «03/2027»", "Law no. 12/2004"],
    "date-short": ["seen on «3/16»", "on 1/2 tablet", "strength 4/5", "on 3/10 pain"],
    "age-years-old": [
        "a «92»-year-old",
        "«101» y/o",
        "«ninety-one» years old",
        "an 89-year-old",
        "a 100-year-old house",
    ],
    "age-decade": ["in her late «90s»", "music of the 90s"],
    "age-cued": ["aged about «93» years", "aged «94»,", "age 45", "age 90+"],
    "secret-assigned": [
        "DB_PASSWORD=«s3cr!t.x» next",
        '"api_key": "«two words 9»"',
        "password: «hunter»\n",
        "password=${PW}",
        "doc[first_token:last_token]",
        "Password: expired yesterday",
    ],
    "secret-in-prose": ["my password is «Tulip#77».", "the password is incorrect"],
    "secret-pin": ["PIN is «4821»", "pin 12"],
    "secret-header": ["Authorization: Bearer «abc123def456.x»", "the bearer presented it"],
    "secret-prefixed": [
        "«AKIA" + "ABCDEFGHIJKLMNOP»",
        "«ghp_" + "a1B2c3D4e5F6g7H8»",
        "sk-learn-is-a-library",
    ],
    "secret-in-url": ["amqp://app:«p4ss»@db/x", "http://host:80/a@b"],
    "private-key": [
        "-----BEGIN RSA PRIVATE KEY-----\n«MIIE\nab+/=»\n-----END",
        "-----BEGIN CERTIFICATE-----\nMIIE",
    ],
    "private-key-in-log": [
        "db | -----BEGIN PRIVATE KEY-----\n«db | MIIEab+=»\ndb | -----END PRIVATE KEY-----",
        "db | -----BEGIN PRIVATE KEY-----\ndb | could not be read.",
    ],
    "street": ["at «18 N. Larkspur Lane, Apt 4B», on", "«9 ELM STREET»", "a 12 Lead ST change"],
    "po-box": ["«P.O. Box 441»", "«Private Bag X17»", "«RR 2, Box 90»", "tick box 4", "saline bag 2"],
    "zip-after-state": ["Astoria, OR «97103-1234»", "THIS OR 97103"],
    "postcode-cued": ["zip code «60614»", "zip 3 files"],
    "postcode-uk-canada": ["Leeds «LS1 4AP»", "«K1A 0B1»", "B12 2ND dose"],
    "coordinates": ["at «45.52311, -122.67648»", "loss 0.1234, 0.5678"],
    "coordinates-degrees": ["«51°28'40.1\"N 0°00'05.3\"W»", "«33.86° S, 151.21° E»", "turn 45° N of it"],
    "coordinate-cued": ["latitude=«-12.0464»&lng=«77.0428»", "long 1.250 mm", "lat 12.5"],
    "user-on-platform": ["Telegram: «kite_maker9»", "my discord name is «zorblat»", "GitHub: down again"],
    "secret-near-cue": [
        "Her password ran out, so I gave her «Plum#44tree» for now.",
        "password check failed in Auth$Inner1.run",
        "order Plum#44tree",
    ],
    "name-numbered": [
        "«Hope27» is a 44-year-old teacher.",
        "Seen with «Marisol18 Quandt302» today.",
        "Stained for Pax6 Sox2 and Ki67.",
        "Runs on Windows10 Home2 only.",
    ],
    "name-other-script": [
        "Our buyer there is «陈美玲», who calls back.",
        "It was signed by «Дарья Ковальчук» and «सुनीता शर्मा» today.",
        "Raised αβ cells and ΔΨ in the assay.",
        "She wrote спасибо on the card.",
        "Пациентка Дарья, поступила вчера, с кашлем и температурой, test for flu.",
    ],
    "name-signed": ["Left a message. -«Priti»\n", "Done! ~ «Obafemi»", "Tested. -Negative\n"],
    "secret-in-command": ["curl -s -u «ana:tea-4-two» host", "curl -u $USER:$PASS host", "sort -u a:b"],
    "surname-titled": ["ask Dr.\n«Good» first", "at 4 Elm Dr. Will you come?", "Dr. Appointment"],
    "nickname": ['she goes by "«Button»"', "he goes by Dr Quill", "it goes by train"],
    "specimen-number": ["slide «SP23-4410».", "FY24-2025", "B12-500mg"],
    "phone-bare": ["missed «3125550188» twice", "«07700900456»", "at 1700000123", "limit of 4294967295"],
    "name-titled": ["Dr. «Ana van der Berg» came", "Mr «O'Hara»", "trace MR. Normal", "Dr. Appointment"],
    "name-field": ["Patient: «Voss, Eleanor»", "Dear «Tomasz»,", "Dear Customer", "To: All Staff"],
    "organization-institution": ["at «St. Brigid's Hospital».", "The Eye Clinic"],
    "organization-company": ["«Kestrel Freight Ltd»", "an inc of 4"],
    "city-before-state": ["in «Dayton», OH", "Alan Jackson, MD"],
    "county": ["«Clatsop County»", "The County"],
    "presidio-iban-code": [
        "«GB82 WEST 1234 5698 7654 32»",
        "«BE68 5390 0754 7034 BIC» GKCCBEBB",
        "GB00 WEST 1234 5698 7654 32",
    ],
    "presidio-crypto": ["«1BoatSLRHtKNngkdXEeobR76b53LETtpyT»", "1BoatSLRHtKNngkdXEeobR76b53LETtpyU"],
    "presidio-uk-nino": ["«AB 12 34 56 C»", "QQ 12 34 56 C"],
    "presidio-es-nif": ["«12345678Z»", "12345678A"],
    "presidio-es-nie": ["«X1234567L»", "X1234567A"],
    "presidio-it-fiscal-code": ["«RSSMRA85T10A562S»", "RSSMRA85T10A562"],
    "presidio-in-pan": ["«ABCPK1234L»", "ABCZK1234L"],
    "presidio-sg-nric-fin": ["«S1234567D»", "A1234567D"],
    "presidio-fi-personal-identity-code": ["«131052A308T»", "«120312A9242»", "131052A308U"],
    "presidio-uk-nhs": ["NHS number «943 476 5919»", "NHS number 943 476 5918"],
    "presidio-us-npi": ["NPI «1234567893»", "NPI 1234567890"],
    "presidio-medical-license": ["DEA# «AB1234563»", "DEA# AB1234567"],
    "presidio-in-aadhaar": ["Aadhaar «2345 6789 0124»", "Aadhaar 2345 6789 0123"],
    "presidio-pl-pesel": ["PESEL «44051401359»", "PESEL 44051401358"],
    "presidio-au-tfn": ["TFN «123 456 782»", "TFN 123 456 789"],
    "presidio-au-abn": ["ABN «51 824 753 556»", "ABN «04 265 599 183»", "ABN 51 824 753 557"],
    "presidio-au-medicare": ["Medicare «2123 45670 1»", "Medicare 2123 45671 1"],
    "year": ["since «1998».", "1998 mg"],
    "young-age": ["a «45»-year-old", "«forty-two» years old", "«67»F", "45 years ago"],
    "young-age-cued": ["aged «7»", "page 7"],
}


@pytest.mark.parametrize(
    ("name", "marked"), [(name, text) for name, texts in EVIDENCE.items() for text in texts]
)
def test_rule_finds_exactly_what_is_marked(name, marked):
    text = re.sub("[«»]", "", marked)
    found = [text[finding.start : finding.end] for finding in ALL_RULES[name].find(Text(text))]
    assert found == re.findall("«([^»]*)»", marked)


@pytest.mark.parametrize("name", ALL_RULES)
def test_every_rule_brings_a_match_and_a_near_miss(name):
    assert {"«" in text for text in EVIDENCE[name]} == {True, False}


def test_a_match_longer_than_the_reach_of_its_trigger_is_whole():
    link = "https://example.org/" + "a1/" * 2000 + "end"
    assert [(f.start, f.end) for f in ALL_RULES["url"].find(Text(f"go {link} now"))] == [(3, 3 + len(link))]


def test_shortcuts_find_what_each_rule_finds_alone():
    """Triggers of digits are sought in a digest of the text, and a set asks only the rules that are triggered."""
    examples = (re.sub("[«»]", "", text) for texts in EVIDENCE.values() for text in texts)
    text = Text(" and so on for a while\n".join(examples))
    for rule in ALL_RULES.values():
        if not isinstance(rule.trigger, frozenset):
            expected = [match.start() for match in rule.trigger.finditer(text.lower)]
            assert [start for start, _ in text.hits(rule.trigger)] == expected, rule.name
    for each in (text, Text("Dear Ms Voss, write to ana@example.org")):
        alone = [finding for rule in ALL_RULES.values() for finding in rule.find(each)]
        assert RuleSet(ALL_RULES.values()).find(each) == alone != []


def test_the_numbers_of_the_bundled_languages_do_not_import_presidio():
    program = (
        "import sys; from anonymizer import Anonymizer;"
        "found = Anonymizer(models=['none']).detect('DE89 3704 0044 0532 0130 00, 12345678Z, RSSMRA85T10A562S');"
        "print(*(each.label for each in found), 'presidio_analyzer' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["IBAN_CODE", "ES_NIF", "IT_FISCAL_CODE", "False"]

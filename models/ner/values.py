"""Random values for the slots of the templates."""

import csv
import datetime
import random
import re
import string
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from faker import Faker

from anonymizer.detect.phrases import bundled_list
from models.ner.people import People, ascii_letters, held_out
from models.ner.sources import own_list, public_list
from models.ner.terms import eponym_names

_ADDRESS_LOCALES = ["en_US"] * 14 + ["en_GB"] * 4 + ["en_CA", "en_AU", "en_NZ", "en_IN"] * 2
_ADDRESS_LOCALES += "de_DE fr_FR es_ES it_IT nl_NL pt_BR sv_SE pl_PL da_DK es_MX".split()
_ENGLISH_SPEAKING = {"United States", "United Kingdom", "Canada", "Australia", "Ireland", "New Zealand"}

# A slot's value is a random one of its patterns, which are templates themselves.
PATTERNS = {
    "hospital": """«ORG=«knownhospital»»;«ORG=«knownhospital»»;«ORG=«stem» «carekind»»;«ORG=«stem» «carekind»»;
        «ORG=«stem» «carekind»»;«ORG=«St.|St|Saint» «given»«'s|'s|s|»«| Hospital| Medical Center| Clinic| Hospice»»;
        «ORG=«stem» «General|Memorial|Regional|Methodist|Mercy|Children's|Presbyterian|VA|Med|Gen|Health|Baptist»»;
        «ORG=«Mercy|Good Samaritan|Sacred Heart|Holy Cross|Community|Trinity|Unity|Grace|Metro|Central» «carekind»»""",
    "carekind": """Hospital;Hospital;Medical Center;Medical Center;Clinic;Clinic;General Hospital;Memorial Hospital;
        Health Center;Regional Medical Center;Children's Hospital;Family Practice;Surgery;Infirmary;Health System;
        Cancer Center;Heart Institute;Rehab;Nursing Home;Med Ctr;Med. Center;Hosp.;Urgent Care;Pediatrics;Dental;
        Cardiology Associates;University Hospital;Community Clinic;Senior Living;Care Home;Medical Group;Imaging;
        Orthopedics;Healthcare;Hospice;Manor;NHS Trust;Dialysis;Behavioral Health;Women's Clinic;Labs""",
    "stem": "«town»;«town»;«surname»;«coined»;«coined»;«nature» «landform»;«North|South|East|West|New» «town»",
    "coined": "«nature»«wood|field|view|side|brook|dale|ridge|gate|haven|crest|ford|bridge|stone|mont|land|ton|line»",
    "nature": """Oak;Maple;Cedar;Pine;Elm;Willow;Birch;Lake;River;Hill;Spring;Green;Fair;Bay;Sun;Stone;North;West;
        East;South;Silver;Red;Blue;Bright;Clear;High;Ash;Rose;Fox;Iron;Golden;Harbor;Summit;Eagle;Meadow;Mill""",
    "landform": "Valley;Ridge;Creek;Hills;Park;Grove;Point;Lake;Springs;Heights;Coast;Falls;Peak;Bay;Gardens",
    "brand": """«Nov|Ver|Lum|Zen|Apt|Cor|Tek|Omn|Quant|Syn|Alt|Nex|Vol|Hel|Bri|Dat|Flu|Ax|Or|Kin»«a|i|o|e»«x|ra|via|
        tech|core|gen|lytics|soft|nova|sys|ly|on|Works|Net|Link|Corp|ris»""".replace("\n        ", ""),
    "trade": """Logistics;Systems;Solutions;Technologies;Partners;Holdings;Consulting;Energy;Foods;Motors;Insurance;
        Construction;Media;Labs;Capital;Industries;Analytics;Services;Freight;Properties;Design;Mutual;Software;
        Manufacturing;Roofing;Electric;Airlines;Telecom;Staffing;Farms;Studios;Pharma;Group;Associates""",
    "legalform": " Inc.; Inc;, Inc.; LLC; Ltd; Ltd.; GmbH; PLC; Corp.; Co.; S.A.; Pty Ltd; AG; Limited; B.V.",
    "company": """«ORG=«knowncompany»»;«ORG=«knowncompany»»;«ORG=«stem» «trade»«|«legalform»»»;«ORG=«brand»»;
        «ORG=«brand» «trade»«|«legalform»»»;«ORG=«surname»«legalform»»;«ORG=«fakercompany»»;«ORG=«fakercompany»»;
        «ORG=«stem» «trade»»;«ORG=«brand» «Cold Storage|Meat Packing|Auto Parts|Home Care|Sheet Metal|Tree Service»»;
        «ORG=«surname» «&|and» «Sons|Co|«surname»»»;«ORG=«acronym» «trade»»""",
    "school": """«ORG=«knownschool»»;«ORG=University of «town»»;
        «ORG=«stem» «High School|Elementary|Academy|College|University|Primary School|Middle School|High|State»»""",
    "bank": """«ORG=«stem» «Bank|Credit Union|Savings|Building Society|Savings Bank|Trust|Federal»»;
        «ORG=Bank of «town»»;«ORG=«Barclays|Chase|HSBC|Wells Fargo|Santander|NatWest|Citibank|ING|Lloyds|Monzo»»""",
    "lawfirm": "«ORG=«surname» & «surname»«| LLP| Solicitors|, P.C.»»;«ORG=«surname» «Law Group|Legal|«surname» LLP»»",
    "pharmacy": "«ORG=«CVS|Walgreens|Boots|Rite Aid|Costco|Kroger|Walmart»»;«ORG=«stem» «Pharmacy|Drug|Chemist»»",
    "homely": """Happy;Golden;Little;Big;Lucky;Fresh;Urban;Best;Quick;Royal;Simply;Twisted;Wild;Busy;Top;
        Budget;Prime;Cozy""",
    "thing": """Paws;Spoon;Dragon;Bean;Crust;Wheels;Threads;Petals;Barrel;Anchor;Lantern;Clips;Nest;Basket;
        Fork;Tires""",
    "shop": """«ORG=«homely» «thing»»;«ORG=«thing» «&|and|n» «thing»»;«ORG=«nature» «thing»»;
        «ORG=«given»'s«| Diner| Pizza| Auto| Bakery| Garage| Bar| Salon»»;«ORG=«knowncompany»»;
        «ORG=«stem» «Cafe|Grill|Hardware|Market|Inn|Hotel|Fitness|Books|Tavern|Auto Body|Nails|Kitchen|Vet»»""",
    "agency": """«ORG=«knownagency»»;«ORG=«stem» «Foundation|Trust|Food Bank|Baptist Church|Housing Association»»;
        «ORG=«town» «Police Department|City Council|Housing Authority|County Sheriff's Office|District Court|PD»»""",
    "org": "«company»;«company»;«company»;«hospital»;«school»;«bank»;«agency»;«shop»",
    "city": """«LOC=«town»»;«LOC=«town»»;«LOC=«town»»;«LOC=«town»»;«LOC=«coined»»;«LOC=«fakercity»»;
        «LOC=«nature» «landform»»""",
    "county": "«LOC=«surname» County»;«LOC=«town» County»;«LOC=«coined»shire»",
    "road": """«stem» «roadkind»;«nature» «roadkind»;«surname» «roadkind»;«N|S|E.|W.|North|West|NE» «nature» «roadkind»;
        «Main|Church|High|Market|Station|Park|King|Broad|5th|42nd|3rd|First|Second» «Street|St|St.|Ave|Avenue|Road»""",
    "roadkind": "Street;St;St.;Avenue;Ave;Road;Rd;Lane;Ln;Drive;Dr;Dr.;Blvd;Court;Ct;Way;Place;Close;Terrace;Crescent",
    "streetname": "«ADDR=«road»»",
    "street": """«ADDR=«1800-2030» «road»»;«ADDR=«1-99» «road»»;«ADDR=«1-99» «road»»;
        «ADDR=«100-9999» «road»»;«ADDR=«fakerstreet»»;«ADDR=«fakerstreet»»""",
    "unit": "«ADDR=«Apt|Apt.|Unit|Suite|Flat|Ste|Apartment» «1-40»«|A|B|C|0»»",
    "postcode": "«ADDR=«fakerpostcode»»",
    "citystate": """«city», «st» «ADDR=«10000-99999»»;«city», «state» «ADDR=«10000-99999»»;«city» «postcode»;
        «city» «st» «ADDR=«10000-99999»«||-«1000-9999»»»;«postcode» «city»;«city», «postcode», «country»;«city»""",
    "address": "«street», «citystate»;«street», «citystate»;«street»«,|» «unit», «citystate»;«street» «citystate»",
    "addressblock": """«street»¶«citystate»;«street»«¶|, »«unit»¶«citystate»;«street»¶«city»¶«postcode»;
        «ADDR=«PO|P.O.» Box «10-9999»»¶«citystate»""",
    "date": "«longdate»;«longdate»;«numdate»;«numdate»;«isodate»",
    "timestamp": "«isodate»« |T»«ANY=«10-23»:«10-59»:«10-59»«|Z|.«100-999»Z|+00:00»»",
    "oldage": "«AGE=«90-99»»;«AGE=«90-106»»",
    "phone": """«PHONE=(###) ###-####»;«PHONE=###-###-####»;«PHONE=###.###.####»;«PHONE=+1 ### ### ####»;
        «PHONE=###-####»;«PHONE=07### ######»;«PHONE=+44 ## #### ####»;«PHONE=##########»;«PHONE=0# ## ## ## ##»;
        «PHONE=+## ### #######»;«PHONE=###-###-#### x###»;«PHONE=0### ### ####»;«PHONE=+1-###-###-####»""",
    "host": "gmail.com;outlook.com;yahoo.com;«slug».«com|org|net|io|co.uk|edu|de»;«slug».com;mail.«slug».org",
    "url": """«URL=«https://|http://|https://www.|www.»«slug».«com|org|net|io»«||/|/«slug»|/«users|p|view»/«10-99999»»»;
        «URL=«slug».com«|/«slug»»»""",
    "ip": "«IP=«1-223».«0-255».«0-255».«1-254»»",
    "id": "«ID=«idshape»»;«ID=«idshape»»;«digits»",
    "digits": "«ID=######«|#|##|###|####|######»»",
    "mrn": "«digits»;«digits»;«ID=###-##-##«|#|##»»;«ID=?#######»;«ID=??-######»;«ID=###-###-###»;«ID=#####»",
    "ssn": "«ID=###-##-####»;«ID=###-##-####»;«ID=### ## ####»;«ID=#########»",
    "card": "«ID=#### #### #### ####»;«ID=################»;«ID=####-####-####-####»;«ID=#### ###### #####»",
    "iban": "«ID=GB## ???? #### #### #### ##»;«ID=DE####################»;«ID=NL##????##########»",
    "plate": "«ID=???-####»;«ID=#???###»;«ID=??## ???»;«ID=??? ###»;«ID=?-?? ####»;«ID=??-###-??»;«ID=###-???»",
    "vin": "«ID=#????##?#??######»",
    "caseno": "«ID=#####/##»;«ID=#:##-cv-#####»;«ID=20##-??-######»;«ID=??-##-####»;«ID=##??#####»;«ID=?-###/##»",
    "password": """«SECRET=«nature»«1-2029»«!|@|$|»»;«SECRET=«scramble»»;«SECRET=«scramble»»;
        «SECRET=«slug»«_|-|@|!|»«1-999»«|!»»;«SECRET=«nature»«-|_|&|»«landform»«-|!|»«1-99»»""",
    "token": "«SECRET=«||sk_|tok_|key-|api_»«longrandom»»;«SECRET=«hex»»",
    "year": "«1950-2031»;«2005-2026»",
    "time": """«1-12»:«00|15|30|45|«10-59»»«| am| PM|pm|am| a.m.»;«10-23»«:|:|»«10-59»;0«1-9»«:|»«10-59»;
        «1-12»«am|pm| pm»""",
    "weekday": "Monday;Tuesday;Wednesday;Thursday;Friday;Saturday;Sunday;Mon;Tues;Fri",
    "age": "«18-89»",
    "amount": "«$|$|£|€|USD |EUR »««5-999»|«1-99»,«100-999»|«1000-99999»»«|.00|.«10-99»»",
    "span": """«1-6»/«7|52|12»;«1-14»/7;«1-12»/52;«1-24»/12;«1-4»-«5-8»/«7|52|12»;«1-2»-«3-4»/«7|52|12»;
        «5-10»-«12|14|18»/«7|52|12»;«2-48»/24;«6-41»/40;«1-9»«d|w|wk|wks|mo|m|y|yrs»""",
    "heading": """Hx;HPC;HPI;PMHx;O/E;Exam;Obs;Ix;Imp;Plan;Mx;Meds;Allergies;Social;Bloods;Abdo;Chest;Neuro;Skin;Issues;
        Review;Safety net;Red flags;Background;Results;Billing;Script;Referral;Vitals;Labs;Dispo;Mood;Sleep;Diet""",
    "finding": """«eponymname»«|'s|'s test| sign| test»«|:» «+ve|-ve|neg|pos|negative|positive|absent|NAD|+»;
        «+ve|-ve|neg|pos|Negative|Positive|No|Nil» «eponymname»«|'s|s»;
        «eponymname» «grade |type |stage |»«I|II|III|IV|2|3»;
        «power|strength|Power|grip|motor» «3|4|4+|5|5»/5;«pain|Pain|severity|worst|VAS|now|rates it» «1-10»/10;
        «VA|vision|R|L» «6/«5|6|7.5|9|12|18|24|60»|20/«20|25|30|40|200»»;«1-4»/6 «ESM|SEM|murmur|PSM»;
        «MMSE|MoCA|score» «12-30»/30;«Hb|hemoglobin|K|WCC|Ca|TSH|HbA1c|INR|Temp|pH|lactate» «1-14».«0-9»;
        «1-4»/«4-12» «nodes|cores|bottles|criteria|doses|samples» «positive|+ve|met|»;«short» «1-140»;
        «BP|bp» «90-180»/«50-110»;«short» «neg|NEG|pos|nil|NAD|ok|↑|↓|pending»""",
    "package": """«jargon»;«jargon»;«jargon»;lib«jargon»«|«0-9»|-dev|«1-9»-«jargon»»;«jargon»-«jargon»;
        «jargon»«2|3|d|ctl|fs»;
        «py|node-|python3-|go-|x|g|k»«jargon»;«jargon»-«utils|common|core|cli|data|tools|bin»""",
    "release": "«version»;«0-9».«0-30».«0-28»;«|1:|2:»«0-12».«0-31»«|.«0-12»»-«1-9»«|+b1|.el9|ubuntu2|~rc1»",
    "version": "«|v»«0-19».«0-30»«|.«0-20»|.«0-9».«100-9999»»",
}

_DATE_FORMATS = {
    "longdate": """%B %-d, %Y;%B %-d, %Y;%b %-d, %Y;%-d %B %Y;%-d %B %Y;%-d %b %Y;%B @, %Y;%b @ %Y;@ %B %Y;
        @ of %B, %Y;%b. %-d, %Y;%B %-d %Y;%d-%b-%Y;%d%b%Y;%b @ '%y;%d-%b-%y""",
    "numdate": """%m/%d/%Y;%m/%d/%Y;%-m/%-d/%y;%-m/%-d/%Y;%d/%m/%Y;%d.%m.%Y;%m-%d-%Y;%d/%m/%y;%Y/%m/%d;
        %-m-%-d-%y;%-d.%-m.%y""",
    "isodate": "%Y-%m-%d",
    "shortdate": "%-m/%-d;%-m/%-d;%-m/%-d;%m/%d;%-d/%-m;%d/%m",
    "monthday": "%B %-d;%B @;%b %-d;%-d %B;@ %B;%b @;@ of %B;%-d %b",
    "monthyear": "%B %Y;%B %Y;%B %Y;%b %Y;%m/%Y;%B of %Y;%b '%y",
}


def alternatives(patterns: str) -> list[str]:
    return [pattern.replace("¶", "\n") for pattern in re.split(r";(?:\n +)?", patterns)]


def _cased(word: str) -> tuple[str, str]:
    return word, word[0].upper() + word[1:]


class Values:
    """`slots` maps each slot's name to a function that gives markup for it."""

    def __init__(self, corpora: Path, generator: random.Random) -> None:
        self.random = generator
        self.people = People(corpora, generator)
        fakers = {locale: Faker(locale) for locale in _ADDRESS_LOCALES}
        for faker in fakers.values():
            faker.seed_instance(generator.random())
        # Faker takes these from a set, whose order differs in each process, and one other town changes all later draws.
        for provider in fakers["it_IT"].providers:
            if hasattr(provider, "cities"):
                provider.cities = sorted(provider.cities)
        self._fakers = [fakers[locale] for locale in _ADDRESS_LOCALES]
        self.slots: dict[str, Callable[[], str]] = {
            "town": self._towns(corpora),
            "surname": self.people.surname,
            "given": lambda: self.people.person(generator.random() < 0.5).first,
            "slug": lambda: (
                ascii_letters(self.people.surname()) + generator.choice(["", "", "group", "-labs"])
            ),
            "jargon": lambda: self._characters("aeiou" * 2 + string.ascii_lowercase, 2, 6),
            "acronym": lambda: self._characters(string.ascii_uppercase, 2, 4),
            "fakercompany": lambda: generator.choice(self._fakers).company(),
            "fakercity": lambda: generator.choice(self._fakers).city(),
            "fakerstreet": lambda: " ".join(generator.choice(self._fakers).street_address().split()),
            "fakerpostcode": lambda: generator.choice(self._fakers).postcode(),
            "st": lambda: f"«LOC={fakers['en_US'].state_abbr()}»",
            "state": lambda: f"«LOC={fakers['en_US'].state()}»",
            "mac": lambda: f"«ID={fakers['en_US'].mac_address()}»",
            "uuid": lambda: f"«ID={uuid.UUID(int=generator.getrandbits(128))}»",
            "idshape": self._id_shape,
            "scramble": lambda: self._characters(
                string.ascii_letters + string.digits * 2 + "!@$%^&*_+", 8, 14
            ),
            "longrandom": lambda: self._characters(string.ascii_letters + string.digits, 16, 40),
            "hex": lambda: self._characters("0123456789abcdef", 24, 40),
            "email": lambda: f"«EMAIL={self.people.login(self.people.person(True)).lower()}@«host»»",
        }
        for slot, patterns in PATTERNS.items():
            self._add_choice(slot, alternatives(patterns))
        for slot, formats in _DATE_FORMATS.items():
            self._add_date(slot, alternatives(formats))
        for slot in ("eponym", "condition", "product", "font"):
            self._add_choice(slot, own_list(f"{slot}s"))
        self._add_choice("drug", bundled_list("drugs"))
        self._add_choice("organism", public_list(corpora, "organisms"))
        self._add_choice("eponymname", eponym_names(corpora))
        self._add_choice("short", [form for word in own_list("shorthand") for form in _cased(word)])
        abbreviations = [
            word for word in public_list(corpora, "abbreviations") if re.fullmatch(r"[\w/-]+", word)
        ]
        self._add_choice("abbreviation", [form for word in abbreviations for form in (word, word.upper())])
        self._add_choice("software", own_list("software"))
        for slot, name in {"hospital": "hospitals", "company": "companies", "agency": "agencies"}.items():
            self._add_choice(f"known{slot}", own_list(name))
        self._add_choice("knownschool", own_list("schools"))
        self._add_choice("profession", bundled_list("professions"))
        self._add_choice("nationality", bundled_list("nationalities"))
        self._add_choice("country", [f"«LOC={name}»" for name in bundled_list("countries")])

    def widen(self, slot: str, options: list[str], share: float) -> None:
        usual = self.slots[slot]
        self.slots[slot] = lambda: self.random.choice(options) if self.random.random() < share else usual()

    def _add_choice(self, slot: str, options: Sequence[str]) -> None:
        self.slots[slot] = lambda: self.random.choice(options)

    def _add_date(self, slot: str, formats: list[str]) -> None:
        def date() -> str:
            first_year = self.random.choice([1925, 2012])
            day = datetime.date(first_year, 1, 1) + datetime.timedelta(
                self.random.randrange((2030 - first_year) * 365)
            )
            suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
            return f"«DATE={day.strftime(self.random.choice(formats)).replace('@', f'{day.day}{suffix}')}»"

        self.slots[slot] = date

    def _towns(self, corpora: Path) -> Callable[[], str]:
        with (corpora / "lists/geonames_world_cities.csv").open(encoding="utf-8") as file:
            rows = [
                row for row in csv.DictReader(file) if len(row["name"]) < 20 and not held_out(row["name"])
            ]
        near = [row["name"] for row in rows if row["country"] in _ENGLISH_SPEAKING]
        anywhere = [row["name"] for row in rows]
        large = own_list("large_cities")
        return lambda: self.random.choice(self.random.choice([near, near, anywhere, large]))

    def _characters(self, alphabet: str, shortest: int, longest: int) -> str:
        return "".join(self.random.choices(alphabet, k=self.random.randint(shortest, longest)))

    def _id_shape(self) -> str:
        prefix = "?" * self.random.choice([0, 1, 2, 2, 3, 3, 4])
        groups = ["#" * self.random.randint(2, 5) for _ in range(self.random.choice([0, 0, 1, 1, 2]))]
        groups.append(
            self.random.choice(["#" * self.random.randint(4, 9)] * 4 + ["####?", "#?##?#", "###??"])
        )
        mark = self.random.choice(["-", "-", "-", "", "", "/", " "])
        return prefix + (self.random.choice([mark, ""]) if prefix else "") + mark.join(groups)

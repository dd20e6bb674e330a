"""English names of columns and keys, in lower case with spaces between their words."""

import re

from anonymizer.language.base import CATEGORY, PROSE, QUANTITY
from anonymizer.language.cues import one_of, words

_WHO = (
    r"(?:patient|pt|pat|customer|cust|client|member|employee|emp|staff|student|contact|provider|doctor|physician"
    r"|nurse|clinician|surgeon|attending|pcp|guardian|guarantor|spouse|partner|mother|father|parent|child|kin"
    r"|subscriber|insured|beneficiary|applicant|candidate|participant|respondent|resident|tenant|person|owner"
    r"|author|sender|recipient|caller|agent|manager|supervisor|teacher|witness|plaintiff|defendant|attorney"
    r"|driver|passenger|guest|donor|card ?holder|holder|assignee|reporter|requester|payee)(?: s|s)?"
)
_THING = (
    r"(?:product|item|drug|medication|med|test|lab|file|table|column|field|category|type|status|class|role|plan"
    r"|model|tool|function|event|app|service|package|brand|course|procedure|diagnosis|code|concept|unit|metric"
    r"|currency|language|country|state|version|sheet|color|colour|department|dept)"
)
_ANY = r"(?:.+ )?"
_NUMBER = r"(?:id|identifier|number|num|nbr|nr|no)"
_PART = r"(?:first|last|middle|mid|given|family|full|maiden|nick|sur|fore|preferred|legal|birth|real|f|l|m)"
PROSE_NAMES = words(
    "note comment text description message body content summary remark narrative subject reason"
)
_EVENT = r"(?:birth|death|dob|dod|admit|admission|discharge|date)"

# The first match counts. A plural, a trailing number and a unit in brackets are allowed for on lookup.
SURE = {
    "USERNAME": rf"{_ANY}(?:user ?name|login(?: name)?|screen ?name)|handle",
    "PERSON": rf"{_ANY}(?:{_PART} ?name|{_WHO} ?name|name {_PART}|{_WHO} (?:first|last)|middle initial|initials)"
    rf"|name of {_WHO}|alias|next of kin|emergency contact|maiden|vorname|nachname|prenom|apellido",
    "EMAIL_ADDRESS": rf"{_ANY}e ?mail(?: ?addr(?:ess)?)?|correo(?: electronico)?",
    "IP_ADDRESS": rf"{_ANY}ip(?: ?v ?[46])?(?: ?addr(?:ess)?)?|remote addr",
    "MAC_ADDRESS": rf"{_ANY}mac ?addr(?:ess)?",
    "PHONE_NUMBER": rf"{_ANY}(?:(?:tele|cell|home|work)?phone|tel|fax|pager|msisdn|telefono?)(?: ?{_NUMBER})?"
    rf"(?: home| work| mobile| cell)?|{_ANY}(?:mobile|cell|contact) {_NUMBER}|mobile"
    rf"|{_ANY}(?:(?:home|work|cell|mobile) ph|ph {_NUMBER})",
    "DATE_TIME": rf"{_ANY}(?:dob|dod|dos|d o b|(?:birth|death|admit|start|end|visit)?date(?: ?time)?|birth ?day"
    rf"|{_EVENT} (?:dt|dttm|month|mo|mm|dd|day(?!s))|(?:month|day) of {_EVENT}|[a-z]{{0,6}}dtc)"
    r"|date (?!format|type).+|geburtsdatum|datum|fecha(?: .+)?",
    "URL": rf"{_ANY}(?:website|homepage)",
    "ADDRESS": rf"{_ANY}(?:address|addr|street(?: ?(?:name|address|{_NUMBER}))?|zip(?: ?code| cd)?|post(?:al)? ?code"
    rf"|postal|house {_NUMBER}|po box|apartment|apt)(?: ?line)?|plz|strasse|adresse|direccion|codigo postal",
    "LOCATION": rf"{_ANY}(?:city|town|village|county|suburb|neighbou?rhood|municipality|birth ?place|hometown"
    r"|latitude|longitude|lat|lon|lng|coordinates|geohash)(?: name)?"
    r"|(?:place|city) of (?!service).+|ort|stadt|ciudad|ville",
    "ORGANIZATION": rf"{_ANY}(?:employer|company|organi[sz]ation|hospital|facility|clinic|school|university"
    r"|insurer) name|employer|company|organi[sz]ation|hospital|facility|school",
    "US_SSN": rf"{_ANY}(?:ssn|social security|soc sec)(?: {_NUMBER}| last)?|{_ANY}ss {_NUMBER}",
    "US_NPI": rf"{_ANY}npi(?: {_NUMBER})?",
    "UK_NHS": rf"nhs(?: {_NUMBER})?",
    "MEDICAL_RECORD": rf"{_ANY}(?:mrn(?: {_NUMBER})?|med(?:ical)? ?rec(?:ord)?(?: {_NUMBER})?"
    rf"|(?:patient|pt|pat|chart|mr) ?{_NUMBER})",
    "CREDIT_CARD": rf"{_ANY}(?:credit ?card(?: {_NUMBER})?|(?:card|cc) (?:{_NUMBER}|last))",
    "IBAN_CODE": rf"{_ANY}iban",
    "SECRET": rf"{_ANY}(?:password(?: hash)?|passwd|pwd|passcode|secret|(?:api|secret|private|access) ?key"
    r"|(?:access|auth|refresh|session|api) token|cvv|cvc)|pin",
    "ID": rf"{_ANY}(?:{_WHO}|user|subject|account|acct|policy|claim|case|passport|licen[cs]e|insurance|tax|national"
    rf"|serial|device|badge|medicare|medicaid|encounter|visit|accession|hadm|routing|registration) ?{_NUMBER}"
    rf"|{_ANY}(?:passport|drivers? (?:s )?licen[cs]e|licen[cs]e plate|vin|imei|nino|dni|mbi)|id (?:number|no)",
}
LIKELY = {
    CATEGORY: rf"{_ANY}(?:{_THING} (?:name|id)|status|type|category|class|kind|gender|sex|role|priority|severity"
    r"|flag|currency|unit|uom|language|colou?r|department|dept|stage|outcome|method|plan|tier|relationship"
    r"|ward|room|bed|level|grade|group|channel|result|marital"
    r"|icd(?: ?\d+)?(?: code)?|cpt(?: code)?|loinc|snomed|ndc|sku|(?:diagnosis|procedure|dx|error|status) code)"
    r"|(?:is|has) .+|product|item|drug|medication|diagnosis|title|prefix|suffix|salutation",
    "PERSON": rf"name|first|last|middle|given|family|display name|user|from|to|nom|nombre|{_ANY}{_WHO}|.+ by|.+ name",
    "PHONE_NUMBER": rf"{_ANY}(?:cell|mobile)",
    "DATE_TIME": rf"{_ANY}(?:time ?stamp|time|dt|dttm|ts|created|updated|modified|born|died|admitted|discharged"
    r"|start|end|expiry|expires)|.+ (?:at|on)|time (?!.*\b(?:id|reason|note)\Z).+",
    "AGE": rf"{_ANY}age(?: (?:in )?(?:years|yrs?|y)| at .+)?|{_ANY}(?:years|yrs) old",
    "YEAR": rf"{_ANY}(?:year|yr|yyyy|yob)|(?:year|yr) (?:of .+|born)",
    "REGION": rf"{_ANY}(?:state|country|province)(?: code)?",
    "NRP": rf"{_ANY}(?:nationality|citizenship|ethnicity|race|religion)",
    "PROFESSION": r"occupation|profession|job",
    QUANTITY: rf"{_ANY}(?:amount|amt|price|cost|charge|fee|total|subtotal|sum|balance|salary|income|revenue|paid"
    r"|payment|tax|discount|quantity|qty|count|score|rating|rate|ratio|percent|pct|weight|height|bmi|dose|dosage"
    r"|size|length|duration|latency|bytes|tokens|ms|seconds|minutes|hours|days|usd|eur|gbp|kg|mg|cm|population"
    r"|temperature|pulse|platelets|betrag|preis|importe)|(?:mean|amount) .+",
    "ID": rf"{_ANY}(?:id|identifier|uuid|guid)|{_ANY}(?:order|invoice|ticket|record|reference|ref|tracking) {_NUMBER}"
    r"|account|acct",
    PROSE: _ANY + one_of(PROSE_NAMES),
}
# "has_email" and "number of patients" speak of identifiers without holding any.
ABOUT = re.compile(
    r"(?P<flag>is|has|opt|allow|show)\b|(?:number of|total|avg|days) |.+ to date\Z"
    r"|num (?:.+ )?(?:of|children|people|\w+[^\Ws]s)\b"
    r"|time (?:to|since|until|spent|taken|elapsed|at|per|(?:in )?(?:ms|seconds|minutes|hours|days))\b"
)
# With no plural after it, "num" is as likely to be the number of one thing: "num_tel", "num_dossier".
NUMBER_OF_ONE = re.compile(r"(?:num|numero) (.+)")
# Older systems allow no separator in a name, so PTFNAME has to be taken apart.
ABBREVIATIONS = {
    "nm": "name",
    "brth": "birth",
    "dth": "death",
    "adm": "admit",
    "disch": "discharge",
    "dsch": "discharge",
    "mbr": "member",
    "subj": "subject",
    "prov": "provider",
    "emerg": "emergency",
}
FIELD_WORDS = frozenset(ABBREVIATIONS).union(
    ABBREVIATIONS.values(),
    """patient pt pat customer cust client employee emp student contact doctor mother father spouse guardian user
    first last middle full maiden fname lname mname name age years year yrs yr month day admission visit service
    start end dob dod date dt dttm time home work cell mobile phone tel fax ph email address addr street city
    county zip postal code cd ssn ss mrn mr acct account id number num nbr no""".split(),
)
POSITION = re.compile(
    r"\b(?:(?:geo)?(?:loc|location|position|coord|coordinate)s?|geo(?: ?point|metry)?|gps|centroid|bbox"
    r"|lat(?:itude)?|(?:lat)?(?:lng|lon|long|longitude))(?: (?:[xy\d]|deg|degrees|dd|value|point))?\Z"
)
# In a roster or a form, these mean what they seem to.
PLAIN = {"id": "ID"} | dict.fromkeys(("name", "names", "first", "last", "patient", "account name"), "PERSON")

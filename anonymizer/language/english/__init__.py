"""English."""

from anonymizer.language.base import Language
from anonymizer.language.cues import Cue, one_of, words
from anonymizer.language.english import fields
from anonymizer.language.english.filters import FILTERS

_ONE_TO_NINE = "one|two|three|four|five|six|seven|eight|nine"
_AGE_WORDS = "year years yr yrs y yo yom yof age aged turned turns turning birthday"
# Those that are also common names, such as Major, Pastor and Herr, are left out.
_TITLES = words(
    """mr mrs ms miss mx messrs dr drs dra doctor prof professor sir dame rev reverend judge nurse cllr cllrs councillor
    sgt sergeant cpl capt detective inspector officer aunt aunty auntie uncle grandma grandpa frau mme mlle madame
    monsieur sra srta"""
)
_PHONES = words(
    "phone tel telephone mobile cell cellphone fax ph mob call called text whatsapp pager beeper bleep"
)

ENGLISH = Language(
    "en",
    filters=FILTERS,
    lists={
        "REGION": ("countries", "states"),
        "NRP": ("nationalities",),
        "PROFESSION": ("professions",),
        "DRUG": ("drugs",),
    },
    sure_fields=fields.SURE,
    likely_fields=fields.LIKELY,
    birth_fields=Cue(r"\b(?:birth(?:date|day|year)?|born|dob|d o b|yob|geburts\w+|nacimiento|naissance)\b"),
    common_words=words(
        "the and of to is was with for that this have has not are were you she he it at on from by be will"
    ),
    titles=_TITLES,
    # With the words that open a line of a pasted log or list in the same way.
    roles=words(
        """agent assistant bot caller client customer dad doctor dr guest her him host interviewer me mom mum nurse
        operator participant patient pt speaker support system them therapist user visitor you
        action date debug edit error fatal file fix from hint id info line name note path plan ps re result status
        subject time to todo type update url value version warn warning"""
    ),
    # Mitral regurgitation, multiple sclerosis and diabetic retinopathy.
    false_titles=words("MR MS DR"),
    # Not MBA, which in capitals is also a surname.
    qualifications=words(
        """MD M.D PhD Ph.D RN NP Esq BSN MSN DNP LPN LVN CNA APRN FNP CRNA PA-C DDS DMD DVM DPM DPT RDH LCSW LMSW MSW
        MBBS MBChB FRCP FRCS MRCP MRCGP FRACP FRACGP FACS FACP PharmD PsyD MPH CPA"""
    ),
    particles=words("van von der den de del della di da dos du la le el al bin bint ibn ben ter st mac abu"),
    not_name_parts=words("jr sr ii iii md rn phd esq and the of"),
    before_name=Cue(
        r"(?i:\b(?:name|surname|patient|attending|author|signed by|contact|from|to|cc))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Dear|(?i:name is)) ",
        "name surname patient attending author signed contact from to cc dear",
    ),
    after_subject=Cue(r" (?:[a-z]+ed|said|says|was|is|has|had|told|went|will)\b"),
    after_eponym=Cue(
        r"(?:'s?)? (?:disease|syndrome|palsy|lymphoma|sarcoma|thyroiditis|catheter|cath|maneuver|manoeuvre|reflex"
        r"|criteria|classification|coma scale|risk score|phenomenon|o?esophagus|stain|fundoplication|forceps"
        r"|retractor|incision|hernia|murmur|ulcer|fracture|cyst|aphasia|encephalopathy)\b"
    ),
    institutions=words("hospital clinic center centre infirmary hospice university college school"),
    legal_forms=words("inc llc ltd llp plc gmbh corp"),
    roads=words(
        """street st avenue ave road rd lane ln drive boulevard blvd terrace crescent parkway pkwy highway hwy circle
        trail square way place close mews"""
    ),
    not_in_road_names=words(
        "a an and at by for from in is of on or per the to was with mg ml mm am pm min minute hour mile lead"
    ),
    flats=words("apt apartment unit suite ste flat"),
    post_box=Cue(
        r"(?:(?:g\.? ?)?p\.? ?o\.?|post office|(?:rr|hc|rural route) ?\d{1,3},?) (?:box|drawer)"
        r"|(?:locked|private)(?: mail)? bag|postfach|postbus",
        "box drawer bag postfach postbus",
    ),
    postcode=Cue(r"(?:zip|zip ?code|post(?:al)? ?code)(?: is)?", "zip zipcode postcode postal post"),
    districts=words("County Parish Township"),
    state_codes=words(
        """AL AK AZ AR CA CO CT DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK
        OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR DC"""
    ),
    province_codes=words("AB BC MB NB NL NS ON PE QC SK NSW VIC QLD TAS"),
    states_or_cities=frozenset({"new york", "washington", "la"}),
    before_region=Cue(r"(?:the )?(?:(?:(?:federal )?republic|kingdom|state) of (?:the )?)?"),
    months=words(
        """january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec"""
    ),
    # As in "2 may help", "march 5 miles" and "dec 10 mg".
    wordlike_months=Cue(r"\b(?:may|march|mar|dec|DEC|MAY|MAR)\b"),
    ordinal_ending=Cue("st|nd|rd|th"),
    spelled_days=Cue(
        r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
        r"|tenth|eleventh|twelfth|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
    ),
    before_day=Cue("the "),
    before_month=Cue("(?:day )?of "),
    before_year=Cue("of "),
    ranges=Cue("and|to"),
    lone_day=Cue(
        r"\b(?:on|by|since|until|till|from|for|before|after) the (?P<value>(?:3[01]|[12]?\d)(?:st|nd|rd|th))"
        r"(?=[.,;:?!)]|[ \t]*(?:\r?\n|\Z)"
        r"| (?:at|if|but|so|for|in|because|when|with|please|instead|and (?!\d|the \d))\b)",
        "st nd rd th",
    ),
    before_date=Cue(
        r"\b(?:on|since|until|till|dated?|dob|dos|doa|doi|due|admit(?:ted)?|discharged?|born|died|seen|appt"
        r"|expires?|exp)[ :.]{1,3}"
    ),
    before_fraction=Cue(
        r"\b(?:apgars?|grade|score[ds]?|strength|pain|power|attempt|retry|step|page|cycle)[ :(]{1,3}"
        r"|\b[ctl]-"  # Two vertebrae.
    ),
    after_fraction=Cue(
        r" ?(?:of|tabs?|tablets?|cups?|inch|scale|strength|pain|murmur|power|ns|dose|weeks|wks|ago)\b"
    ),
    before_law=Cue(r"(?:no\.?|law|act|decree|regulation|directive|\)) "),
    before_age=Cue(
        r"\b(?:aged?|age of|age is|turned|turns|turning)[ :=\"]{1,4}(?:(?:about|around|approx\w{0,7}\.?) )?",
        _AGE_WORDS,
    ),
    after_age=Cue(r"[ -]?(?:(?:years?|yrs?|y)\.?[ -]?(?:old|of age)|y/?o[mf]?\b|y\.o\b)", _AGE_WORDS),
    birthday=Cue("(?:th|st|nd|rd) birthday"),
    after_infant_age=Cue(r"[ -](?:month|week|day)s?[ -]old", "month months week weeks day days"),
    aged_things=Cue(
        "days?|weeks?|months?|degrees|building|house|tree|company|firm|law|tradition|church|bridge"
    ),
    young_ages=Cue(
        rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty)(?:[ -][a-z]{{3,5}})??|{_ONE_TO_NINE}"
        r"|ten|eleven|twelve|[a-z]{3,5}teen"
    ),
    old_ages=Cue(
        rf"ninety(?:[ -](?:{_ONE_TO_NINE}))?|(?:one|a)[ -]hundred(?:[ -](?:and[ -])?(?:{_ONE_TO_NINE}|ten))?"
    ),
    old_age_stems=Cue("ninet[yi]|hundred"),
    old_decade=Cue(
        r"\b(?:his|her|my|their|your) (?:(?:early|mid|late)[ -])?(?P<value>90'?s|nineties)\b", "s nineties"
    ),
    spoken_numbers=Cue(rf"\b(?:zero|oh|{_ONE_TO_NINE}|\w+teen|\w+ty|hundred)\b"),
    counting="""zero oh one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety double triple""",
    spoken_at=Cue("at"),
    spoken_dot=Cue("dot"),
    phone=Cue(rf"{one_of(_PHONES)}(?: ?(?:number|no|is|at|on|me|us|her|him|back)\b){{0,3}}"),
    extension=Cue(
        r"pager|pgr|beeper|bleep|extn|ext\.|ext(?= \d{4})|extension(?= \d{4})",
        "pager pgr beeper bleep ext extn extension",
    ),
    number_words=Cue("number|num|nr|nbr|no|id"),
    linking_verbs=Cue("is|was"),
    strong_id_cues=words(
        """id acct passport npi dea nhs nino ein tin itin mbi hicn vin imei imsi iccid csn accession iban bsb aadhaar
        docket medicare medicaid badge"""
    ),
    weak_id_cues=words(
        """account member membership policy claim case ticket order invoice ref reference license licence lic dl serial
        sn employee student customer subscriber group plan insurance routing tracking booking reservation confirmation
        application specimen encounter visit certificate registration permit device card record file tax plate rx auth
        authorization loan contract inmate incident transaction beneficiary staff client national identifier"""
    ),
    record_number=Cue(
        r"mrn|mr ?#|med(?:ical|\.)? ?rec(?:ord)?|(?:patient|pt|hospital|chart|unit)[ _](?:id|no|number|#)"
        r"|chart(?=[ :#]{1,3}\d{5})"
    ),
    land_parcel=Cue(
        r"(?:parcel|plot|lot|folio|title|survey|cadastral)s? (?:nos?\b\.?|numbers?|id|#)"
        r"|apn|(?:parcel|plot)s?(?= \d+/)",
        "parcel parcels plot plots lot lots folio folios title survey cadastral apn",
    ),
    last_digits=Cue(
        r"(?:card|account|acct|visa|mastercard|amex|number|ssn)[^\n\d.]{0,12} end(?:ing|s)(?: in| with)?"
        r"|last[ _]?(?:4|four)(?:[ _]digits)?(?: are| is)?"
    ),
    secret=Cue(
        r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|(?<=_)pass|secret|token|credentials?"
        r"|(?:api|access|secret|private|license|licence|account|signing|encryption|auth)[ _-]?key",
        """password passwd pwd pw pass passphrase passcode secret token key apikey accesskey secretkey authtoken
        accesstoken clientsecret pgpassword credential credentials""",
    ),
    secret_verbs=Cue("is|was|to|now|set|reset|changed|will be"),
    passwords=words("password passwords passphrase pw pwd"),
    pin=Cue(
        r"(?:pin|cvv|cvc|otp|passcode|(?:verification|security|access|door|gate|one-time) code)"
        r"(?: is| was| number| code)?",
        "pin cvv cvc otp passcode code",
    ),
    units=Cue(
        r"us|sec(?:ond)?s?|minutes|hours|units|copies|cells|rows|records|items|lines|requests|events|packets|tokens"
        r"|files|times|views|downloads|iterations|steps|points|people|users|shares|miles|tonnes|tons|dollars|pounds"
    ),
    counters=Cue(
        r"(?:usd|eur|gbp|count|total|size|length|bytes|offset|amount|balance|population|elapsed|duration|latency"
        r"|pid|port|page|line|seq|sequence|build|version|epoch|timestamp|ts|limit|timeout|seed|rows)(?: of| is| was)?"
    ),
    before_version=Cue(
        r"(?:ver|versions|release|build|section|clause|paragraph|chapter|driver|v|version|firmware|fw|oid|kernel|sdk"
        r"|(?:upgraded?|updated?|bump(?:ed)?|downgraded?)(?: \S+){0,3} (?:to|from))\.?(?: is)?"
    ),
)

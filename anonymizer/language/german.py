"""German, of Germany, Austria and Switzerland."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Filter, Language
from anonymizer.language.continental import HOUSE_NUMBER, NAME
from anonymizer.language.cues import Cue, words

_UNITS = "ein|zwei|drei|vier|fünf|sechs|sieben|acht|neun"
_TENS = "zwanzig|drei(?:ß|ss)ig|vierzig|fünfzig|sechzig|siebzig|achtzig"
_TEENS = "elf|zwölf|(?:drei|vier|fünf|sech|sieb|acht|neun)?zehn"
_UNDER_100 = f"(?:(?:{_UNITS})und)?(?:{_TENS}|neunzig)|{_TEENS}|eins|{_UNITS}"
_AGE_WORDS = "jahre jahren j jährig jährige jähriger jährigen jährigem jähr alter geburtstag lebensjahr lj"
_NAMED_AFTER = (
    "syndrom|krankheit|lymphom|sarkom|thyreoiditis|katheter|zeichen|reflex|test|score|index|ösophagus|klassifikation"
    "|kriterien|drainage|fraktur|zyste|operation|op|resektion|färbung|manöver|skala|tumor|formel|schema"
)
_ROAD = r"(?:stra(?:ß|ss)e|str\.|gasse|allee|weg|platz|ring|damm|ufer|chaussee|steig|pfad)"
_WHO = (
    r"(?:patient|kunde|mitglied|mitarbeiter|versicherte|personal|benutzer|kontakt|arzt|inhaber)(?:en|n|s|in)?"
)
_ANY, _NUMBER = r"(?:.+ )?", r" ?(?:nummer|nr|id)"

GERMAN = Language(
    "de",
    locale="de_DE",
    capital_nouns=True,
    filters=(
        *continental.filters(
            relative="montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonnabend|sonntag|mo|di|mi|do|fr|sa|so|heute"
            "|(?:vor)?gestern|(?:über)?morgen|letzte[nrm]?|nächste[nrm]?|woche|monat|jahr|abend|früh|uhr",
            relative_example="«nächsten Montag», nicht ‹Montag, 3. Mai›",
            before_eponym=r"morbus|m\.(?= (?:crohn|parkinson|basedow))|(?:op|operation|klassifikation|stadium) nach",
            eponym_example="Morbus «Crohn» bei Frau ‹Crohn›",
            plain="patient(?:in|en)?|pat|kund(?:e|in)|kolleg(?:e|in|en)|(?:ober|chef|assistenz|haus|fach)(?:arzt|ärztin)"
            "|hallo|gr(?:uß|uss|üße|üsse)n?|mfg|lg|vg|notaufnahme|intensivstation|ambulanz|station|klinik|krankenhaus",
            plain_example="die «Oberärztin» ‹Wendt›",
            department=r"(?:(?:klinik|abteilung|institut|zentrum|ambulanz) für )?(?:(?:innere|allgemeine|und|\w*"
            r"(?:logie|iatrie|chirurgie|medizin|heilkunde|pädie))\b[ ,-]*+)++",
            department_example="«Klinik für Innere Medizin», ‹Klinik für Urologie Aalen›",
        ),
        Filter(
            "eponym-compound",
            "PERSON LOCATION ORGANIZATION",
            "«Norton-Skala», ‹Norton-Stiftung›",
            value=Cue(rf"\S+-(?:{_NAMED_AFTER})"),
        ),
    ),
    lists={"REGION": ("regions_de",), "DRUG": ("drugs", "drugs_de")},
    sure_fields={
        "USERNAME": r"(?:benutzer|nutzer|anmelde) ?(?:name|kennung)",
        "PERSON": rf"{_ANY}(?:vor|nach|zu|familien|geburts|madchen|ruf|{_WHO} ?)namen?(?: (?:de[rs] )?{_WHO})?"
        rf"|name (?:de[rs] )?{_WHO}|ansprechpartner(?:in)?|kontoinhaber(?:in)?|sachbearbeiter(?:in)?",
        "EMAIL_ADDRESS": r"(?:e ?)?mail ?adresse",
        "PHONE_NUMBER": rf"{_ANY}(?:(?:mobil)?telefon|telefax|festnetz)(?:{_NUMBER})?(?: privat| mobil| dienstlich)?"
        rf"|(?:ruf|handy|mobil|mobilfunk|fax|tel){_NUMBER}|handy|durchwahl",
        "DATE_TIME": rf"{_ANY}\w*datum|geburtstag|geb dat|(?:geboren|geb|verstorben) am|todestag",
        "ADDRESS": rf"{_ANY}(?:\w*anschrift|(?:wohn|liefer|rechnungs|post|kunden|firmen)(?:adresse|strasse)"
        r"|postleitzahl|plz(?: ort)?"
        rf"|strasse(?: (?:und )?(?:haus)?(?:nummer|nr))?|haus{_NUMBER}|postfach)",
        "LOCATION": rf"{_ANY}(?:wohnort|geburtsort|heimatort|wohnsitz|ortsteil|gemeinde|landkreis)",
        "ORGANIZATION": r"firma|firmenname|arbeitgeber|unternehmen|krankenkasse|krankenhaus",
        "MEDICAL_RECORD": rf"(?:patienten|fall|aufnahme){_NUMBER}",
        "CREDIT_CARD": rf"(?:kredit)?karten{_NUMBER}|kreditkarte",
        "SECRET": rf"{_ANY}(?:passwort|kennwort|geheimzahl|zugangscode)",
        "ID": rf"(?:{_WHO}|konto|steuer|steueridentifikations|(?:sozial|renten|kranken)?versicherungs|sv|ahv|matrikel"
        rf"|(?:personal)?ausweis|(?:reise)?pass|fuhrerschein|vertrags|serien){_NUMBER}|kvnr|svnr|kfz kennzeichen"
        r"|aktenzeichen",
    },
    likely_fields={
        CATEGORY: r"geschlecht|anrede|titel|familienstand|abteilung|kategorie|diagnose|einheit|wahrung|artikel|produkt",
        "PERSON": rf"{_WHO}|absender|empfanger|bearbeiter",
        "PHONE_NUMBER": "mobil",
        "AGE": r"alter(?: in jahren)?|lebensalter",
        "YEAR": r"(?:geburts)?jahr|jahrgang",
        "REGION": r"bundesland|kanton",
        "NRP": r"staatsangehorigkeit|nationalitat|konfession",
        "PROFESSION": "beruf",
        QUANTITY: rf"{_ANY}\w*(?:betrag|preis|summe|menge|gewicht|gehalt|umsatz|dauer)|anzahl(?: .+)?|grosse",
        "ID": rf"(?:bestell|auftrags|rechnungs|vorgangs|sendungs){_NUMBER}|kennzeichen",
        PROSE: r"(?:bemerkung|anmerkung|notiz|beschreibung|nachricht)(?:en)?|kommentar|betreff|freitext",
    },
    birth_fields=Cue(r"\b(?:geb|geboren|jahrgang)\b"),
    common_words=words("der die das und ist nicht mit ein eine auf für wurde von dem den im bei ich sie wir"),
    roles=continental.roles(
        """ich du kunde kundin anrufer anruferin berater beraterin gast besucher nutzer arzt patient patientin
        mama papa frage antwort"""
    ),
    titles=words(
        "herr herrn frau hr fr frl dr prof med dent dipl ing mag univ priv doz pd oa oä familie fam"
    ),
    qualifications=words("MSc BSc M.Sc B.Sc MPH PhD"),
    particles=words("von vom zu zur van de der den ten ter el al"),
    not_name_parts=words("und jun sen geb rer nat phil habil"),
    before_name=Cue(
        r"(?i:\b(?:(?:vor|nach)?name|patient(?:in)?|von|an|ansprechpartner))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Hallo|Liebe[r]?|(?i:name ist|ich hei(?:ß|ss)e)) ",
        "name vorname nachname patient patientin von an ansprechpartner hallo liebe lieber heiße heisse",
    ),
    after_eponym=Cue(rf"[ -](?:{_NAMED_AFTER})\b"),
    institutions=words("klinik klinikum krankenhaus spital universität hochschule gymnasium"),
    legal_forms=words("gmbh ag kg ohg gbr ug"),
    street=Cue(
        # Any noun ends as a street may, so without a number only the plainest endings count.
        rf"(?:{NAME}-){{0,3}}(?:(?:[A-ZÄÖÜ][a-zäöüß]{{1,24}}er |(?<=-))(?=[A-Z])(?i:{_ROAD})"
        rf"|(?!Park|Arbeits|Sitz|Stell|Monitor|Scor|Engineer|Cater|Cluster)[A-ZÄÖÜ][a-zäöüß]{{2,24}}{_ROAD})"
        rf" ?{HOUSE_NUMBER}"
        rf"|(?!Einbahn|Haupt|Land|Sack|Rettungs|Bundes|Schnell|Neben|Seiten)(?:{NAME}-){{0,3}}"
        r"(?:[A-ZÄÖÜ][a-zäöüß]{2,24}(?:stra(?:ß|ss)e|gasse|allee)|(?<=-)(?:Stra(?:ß|ss)e|Gasse|Allee|Platz))\b",
        search=r"str(?:a(?:ß|ss)e|\.)|gasse|allee|(?:weg|platz|ring|damm|ufer|chaussee|steig|pfad) ?\d",
    ),
    post_box=Cue("postfach", "postfach"),
    postcode=Cue("plz|postleitzahl", "plz postleitzahl"),
    postcode_before_town=Cue(r"(?:D ?- ?)?\d{5}|(?:A|CH|FL)-\d{4}|(?!19|20)\d{4}"),
    before_region=Cue(r"(?:d(?:ie|er|en|as) )?(?:(?:bundesrepublik|republik|kanton|land|freistaat) )?"),
    months=continental.months("de", "jänner feber maerz mrz sept"),
    wordlike_months=Cue(r"\bJan\b(?!\.)"),
    spelled_days=Cue(
        rf"(?:ers|zwei|drit|vier|fünf|sechs|sieb(?:en)?|ach|neun|{_TEENS}|(?:(?:{_UNITS})und)?(?:{_TENS})s)te[nrm]?"
    ),
    weekdays=continental.weekdays("de"),
    spelled_years=Cue(rf"(?:neunzehn(?:hundert)?|zweitausend) ?(?:und)?(?:{_UNDER_100})?"),
    before_day=Cue("de[nm] "),
    before_month=Cue("des monats |"),
    ranges=Cue("bis|und"),
    before_date=Cue(r"\b(?:am|vom|seit|bis|ab|zum|den|geb|geboren|datum|termin)[ :.]{1,3}"),
    dotted_dates=True,
    before_fraction=Cue(
        r"\b(?:apgar|gcs|mmst|pn\d|grad|kraftgrad|nrs|vas|seite|zyklus|visus|schritt|rr)[ :(]{1,3}"
    ),
    after_fraction=Cue(r" ?(?:tabletten?|tbl|punkten?|lymphknoten|lk|-?systolikum)\b"),
    before_law=Cue(r"(?:nr\.?|verordnung|richtlinie|gesetz|\)) "),
    before_age=Cue(r"\b(?:alter von|alter)[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r"[ -]?(?:jährig\w{0,2}|jähr\.|j\.|jahren?\b)", _AGE_WORDS),
    birthday=Cue(r"\. (?:geburtstag|lebensjahr|lj\b)"),
    after_infant_age=Cue(r" (?:monate|wochen|tage) alt", "monate wochen tage"),
    aged_things=Cue(r"jubiläum|bestehen|geschichte|tradition|krieg|lang|tagen?|wochen|monaten?"),
    young_ages=Cue(rf"(?:(?:{_UNITS})und)?(?:{_TENS})|{_TEENS}|{_UNITS}"),
    old_ages=Cue(rf"(?:(?:{_UNITS})und)?neunzig|(?:ein)?hundert(?:und)?(?:eins|{_UNITS})?"),
    old_age_stems=Cue("neunzig|hundert"),
    spoken_numbers=Cue(rf"\b(?:null|zwo|{_UNDER_100})\b|hundert|tausend"),
    counting="null eins zwei drei vier fünf sechs sieben acht neun zwo",
    spoken_at=Cue("at|ät"),
    spoken_dot=Cue("punkt|dot"),
    phone=Cue(
        r"(?:tel|telefon|fax|telefax|handy|mobil|festnetz|ruf|rückruf|erreichbar)"
        r"(?:[ .-]{0,2}(?:nummer|nr|ist|lautet|unter|der)\b){0,3}"
    ),
    local_phone=Cue(r"\(?0[1-9]\d{1,4}\)?(?: ?[/-] ?| )\d{2,8}+(?:(?: ?- ?| )\d{1,5}+){0,3}"),
    extension=Cue(r"durchwahl|dw|nebenstelle|piepser|dect", "durchwahl dw nebenstelle piepser dect"),
    number_words=Cue("nummer|nr|id"),
    linking_verbs=Cue("ist|lautet|war"),
    strong_id_cues=words(
        """kundennummer kundennr kdnr versichertennummer versicherungsnummer versicherungsschein vertragsnummer
        mitgliedsnummer personalnummer matrikelnummer kontonummer bestellnummer auftragsnummer rechnungsnummer
        vorgangsnummer ticketnummer seriennummer sendungsnummer buchungsnummer schadennummer schadensnummer
        zählernummer ausweisnummer passnummer personalausweis reisepass führerschein aktenzeichen az
        geschäftszeichen mandatsreferenz lanr bsnr blz"""
    ),
    weak_id_cues=words(
        """kunden kd konto vertrag vertrags auftrag auftrags bestellung bestell rechnung rechnungs vorgang police
        versicherten vers mitglieds personal ausweis buchung sendung referenz zeichen histologie befund labor"""
    ),
    record_number=Cue(r"(?:fall|patienten|pat|aufnahme)[ .-]{0,2}(?:nummer|nr|id|zahl)|piz"),
    last_digits=Cue(r"endziffern|endet (?:auf|mit)|endend auf|letzten vier (?:ziffern|stellen)(?: sind)?"),
    secret=Cue(
        r"passwort|kennwort|zugangscode|(?:lizenz|wlan|api)-?schlüssel",
        "passwort kennwort zugangscode schlüssel lizenzschlüssel startpasswort initialpasswort einmalpasswort",
    ),
    secret_verbs=Cue("ist|lautet|war|jetzt|nun|auf|wurde|geändert|zurückgesetzt"),
    passwords=words("passwort kennwort startpasswort initialpasswort"),
    pin=Cue(
        r"(?:pin|tan|puk|geheimzahl|(?:tür|sicherheits|bestätigungs)code)(?: ist| lautet)?",
        "pin tan puk geheimzahl türcode sicherheitscode bestätigungscode",
    ),
    units=Cue(r"€|chf|franken|stück|einheiten|ie|gy|sekunden|minuten|stunden|zeilen|einwohnern?|punkten?"),
    counters=Cue(r"(?:chf|betrag|summe|anzahl|saldo|preis|seite|zeile|thrombozyten|leukozyten)(?: von)?"),
    before_version=Cue(r"(?:abschnitt|kapitel|absatz|abs|ziffer|punkt|artikel|art)\.?"),
)

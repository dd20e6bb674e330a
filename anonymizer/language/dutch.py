"""Dutch, of the Netherlands and Belgium."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Language
from anonymizer.language.continental import HOUSE_NUMBER, NAME
from anonymizer.language.cues import Cue, words

_UNITS = "een|één|twee|drie|vier|vijf|zes|zeven|acht|negen"
_TENS = "twintig|dertig|veertig|vijftig|zestig|zeventig|tachtig"
_TEENS = "elf|twaalf|(?:der|veer|vijf|zes|zeven|acht|negen)?tien"
_AND = f"(?:(?:{_UNITS})[eë]n)?"
_UNDER_100 = f"{_AND}(?:{_TENS}|negentig)|{_TEENS}|{_UNITS}"
_AGE_WORDS = "jaar jarig jarige jr leeftijd verjaardag"
_WHO = (
    r"(?:patient|klant|client|medewerker|werknemer|lid|verzekerde|leerling|student|huisarts|partner)(?:en|s)?"
)
_ANY, _NUMBER = r"(?:.+ )?", r" ?(?:nummer|nr|id)"

DUTCH = Language(
    "nl",
    locale="nl_NL",
    filters=continental.filters(
        relative="(?:maan|dins|woens|donder|vrij|zater|zon)dag(?:ochtend|middag|avond)?|ma|di|wo|do|vr|za|zo|vandaag"
        "|(?:eer)?gisteren|(?:over)?morgen|vorige?|volgende?|afgelopen|week|maand|jaar|uur",
        relative_example="«volgende week dinsdag», niet ‹dinsdag 3 mei›",
        before_eponym="(?:ziekte|syndroom|teken|proef|reflex) van|morbus",
        eponym_example="de ziekte van «Crohn» bij mevrouw ‹Crohn›",
        plain="pati[eë]nte?|cli[eë]nte?|klant|huisarts|collega|hoi|hallo|beste|groet(?:en|jes)?|mvg|seh|thuiszorg"
        "|ziekenhuis|poli|gemeente",
        plain_example="de «huisarts» ‹Terpstra›",
        department=r"(?:(?:afdeling|poli|polikliniek) )?(?:interne )?\w*(?:logie|iatrie|chirurgie|geneeskunde|pedie)",
        department_example="«afdeling Cardiologie», ‹afdeling De Linde›",
    ),
    lists={"REGION": ("regions_nl",), "DRUG": ("drugs", "drugs_nl")},
    sure_fields={
        "USERNAME": r"(?:gebruikers|inlog) ?naam",
        "PERSON": rf"{_ANY}(?:voor|achter|familie|roep|meisjes|geboorte|volledige |{_WHO} ?)na(?:am|men)"
        rf"|naam {_WHO}|voorletters|contactpersoon|rekeninghouder",
        "EMAIL_ADDRESS": r"(?:e ?)?mail ?adres",
        "PHONE_NUMBER": rf"{_ANY}telefoon(?:{_NUMBER})?|(?:mobiel|gsm|tel){_NUMBER}|mobiel",
        "DATE_TIME": r"geboortedag|geboren op|datum .+",
        "ADDRESS": rf"{_ANY}(?:(?:woon|post|factuur|aflever|bezorg)?adres|straat(?:naam)?|huis{_NUMBER}|postbus)",
        "LOCATION": rf"{_ANY}(?:(?:woon|geboorte|vestigings)plaats|plaatsnaam|gemeente)|plaats|stad",
        "ORGANIZATION": r"bedrijf|bedrijfsnaam|werkgever|organisatie|(?:zorg)?verzekeraar|ziekenhuis",
        "MEDICAL_RECORD": rf"(?:patient|client)(?:en)?{_NUMBER}",
        "SECRET": rf"{_ANY}(?:wachtwoord|paswoord|pincode|toegangscode)",
        "ID": rf"(?:{_WHO}|burgerservice|sofi|rijksregister|(?:bank)?rekening|polis|personeels|paspoort|rijbewijs"
        rf"|relatie|dossier|kvk|btw|serie){_NUMBER}|{_ANY}bsn(?:{_NUMBER})?|insz|kenteken|nummerplaat",
    },
    likely_fields={
        CATEGORY: r"geslacht|aanhef|afdeling|categorie|burgerlijke staat|eenheid|soort",
        "PERSON": rf"naam|{_WHO}|afzender|ontvanger|behandelaar",
        "AGE": "leeftijd",
        "YEAR": r"(?:geboorte)?jaar",
        "REGION": "provincie",
        "NRP": "nationaliteit",
        "PROFESSION": "beroep",
        QUANTITY: rf"{_ANY}\w*(?:bedrag|prijs|totaal|salaris|omzet|lengte)|aantal(?: .+)?",
        "ID": rf"(?:bestel|factuur|zaak){_NUMBER}|kenmerk",
        PROSE: r"(?:opmerking|omschrijving|toelichting)(?:en)?|notitie|bericht|onderwerp",
    },
    birth_fields=Cue(r"\bgeboorte\w*"),
    common_words=words("de het een en van is niet voor zijn met ik op dat ook naar bij maar heeft wordt"),
    roles=continental.roles(
        """ik jij klant medewerker beller bezoeker gebruiker gast systeem helpdesk arts patiënt mama papa vraag
        antwoord"""
    ),
    titles=words(
        "dhr mw mevr mevrouw meneer mijnheer heer dr drs ir ing mr prof dokter zuster juf familie fam"
    ),
    qualifications=words("MSc BSc PhD AIOS ANIOS"),
    particles=words("van de den der het ten ter te op in el al"),
    not_name_parts=words("en jr sr"),
    before_name=Cue(
        r"(?i:\b(?:(?:voor|achter)?naam|pati[eë]nt|cli[eë]nt|van|aan))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Beste|Hoi|(?i:naam is|ik heet)) ",
        "naam voornaam achternaam patiënt patient cliënt client van aan beste hoi heet",
    ),
    after_eponym=Cue(
        r"[ -](?:syndroom|lymfoom|katheter|score|test|schaal|fractuur|cyste|slokdarm|criteria)\b"
    ),
    institutions=words("ziekenhuis kliniek universiteit hogeschool lyceum"),
    legal_forms=words("bv nv vof bvba vzw"),
    street=Cue(
        rf"(?:(?:Van|De|Sint|Prins|Prinses|Koning|Koningin|Burgemeester|Oude|Nieuwe|Lange|Korte) (?:{NAME} )?)?"
        r"(?!Test|Was|Winkel|Snel)[A-Z][a-zëïé]{2,24}(?:(?:straat|laan|gracht|plein|singel|steenweg|plantsoen)\b"
        rf"(?: {HOUSE_NUMBER})?|(?:weg|kade|dijk|dreef|steeg|hof|pad|lei|markt|str\.) {HOUSE_NUMBER})",
        search=r"straat|laan|gracht|plein|singel|steenweg|plantsoen|(?:weg|kade|dijk|dreef|steeg|hof|pad|lei"
        r"|markt|str\.) \d",
    ),
    post_box=Cue("postbus|antwoordnummer", "postbus antwoordnummer"),
    postcode=Cue("postcode(?: is)?", "postcode"),
    postcode_before_town=Cue(r"B-\d{4}|(?!19|20)\d{4}"),
    postcode_alone=Cue(r"[1-9]\d{3} ?(?!S[ADS]|[KMGT]B|IE|EU|M[GLM]|KG|CC|EH)[A-Z]{2}"),
    before_region=Cue(r"(?:de |het )?(?:(?:provincie|republiek|koninkrijk) )?"),
    months=continental.months("nl", "sept"),
    wordlike_months=Cue(r"\bJan\b(?!\.)"),
    ordinal_ending=Cue("ste|de|e"),
    spelled_days=Cue(rf"eerste|derde|(?:{_AND}(?:twintig|dertig)|{_TEENS}|{_UNITS})(?:ste|de)?"),
    weekdays=continental.weekdays("nl"),
    spelled_years=Cue(rf"(?:negentien(?:honderd)?|tweeduizend) ?(?:en )?(?:{_UNDER_100})?"),
    before_month=Cue("van |"),
    ranges=Cue("tot|en|t/m"),
    before_date=Cue(r"\b(?:op|sinds|vanaf|tot|per|d\.d|dd|geb|geboren|datum)[ :.]{1,3}"),
    before_fraction=Cue(r"\b(?:apgar|graad|kracht|nrs|vas|pijnscore|score|pagina|stap|kuur|rr)[ :(]{1,3}"),
    after_fraction=Cue(r" ?(?:tablet(?:ten)?|punten|van de|keer|dagen|weken|maanden|uur|dd)\b"),
    before_law=Cue(r"(?:nr\.?|verordening|richtlijn|wet|\)) "),
    before_age=Cue(r"\b(?:leeftijd van|leeftijd)[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r"[ -]?(?:jarige?|jaar|jr)\b", _AGE_WORDS),
    birthday=Cue("(?:ste|de|e) verjaardag"),
    after_infant_age=Cue(r" (?:maanden|weken|dagen) oud", "maanden weken dagen"),
    aged_things=Cue("geleden|bestaan|jubileum|lang|oorlog|later|dagen|weken|maanden"),
    young_ages=Cue(rf"{_AND}(?:{_TENS})|{_TEENS}|{_UNITS}"),
    old_ages=Cue(rf"{_AND}negentig|honderd(?:en)?(?:{_UNITS})?"),
    old_age_stems=Cue("negentig|honderd"),
    spoken_numbers=Cue(rf"\b(?:nul|{_UNDER_100})\b|honderd|duizend"),
    counting="nul een twee drie vier vijf zes zeven acht negen één",
    spoken_at=Cue("at|apenstaart(?:je)?"),
    spoken_dot=Cue("punt|dot"),
    phone=Cue(
        r"(?:tel|telefoon|mobiel|gsm|bel|bellen|bereikbaar)(?:[ .]?(?:nummer|nr|is|op|via|mij|me|naar)\b){0,3}"
    ),
    local_phone=Cue(r"\(?0[1-9]\d{0,2}\)?(?: ?[/-] ?| )\d{2,8}+(?:[ .]\d{2,4}+){0,3}"),
    extension=Cue("toestel|tst|sein|pieper", "toestel tst sein pieper"),
    number_words=Cue("nummer|nr|id"),
    linking_verbs=Cue("is|was|luidt"),
    strong_id_cues=words(
        """klantnummer klantnr polisnummer relatienummer dossiernummer rekeningnummer lidnummer personeelsnummer
        studentnummer bestelnummer ordernummer factuurnummer zaaknummer ticketnummer serienummer contractnummer
        schadenummer paspoortnummer documentnummer paspoort rijbewijs kenmerk kvk agb riziv"""
    ),
    weak_id_cues=words("klant polis dossier rekening bestelling factuur zaak melding referentie boeking big"),
    record_number=Cue(r"(?:pati[eë]nt|cli[eë]nt|pat)(?:en)?[ .-]{0,2}(?:nummer|nr|id)"),
    last_digits=Cue(r"eindig(?:t|end) op|laatste vier cijfers(?: zijn)?"),
    secret=Cue("wachtwoord|paswoord|toegangscode|(?<![a-z])ww", "wachtwoord paswoord toegangscode ww"),
    secret_verbs=Cue("is|was|nu|wordt|naar|in|gewijzigd|veranderd|luidt"),
    passwords=words("wachtwoord paswoord"),
    pin=Cue(
        r"(?:pin|puk|deur|sleutelkluis|verificatie|beveiligings)code(?: is)?",
        "pincode pukcode deurcode sleutelkluiscode verificatiecode beveiligingscode",
    ),
    units=Cue(r"€|stuks|eenheden|ie|seconden|minuten|uur|regels|inwoners|punten|keer"),
    counters=Cue(r"(?:bedrag|totaal|aantal|saldo|prijs|pagina|regel)(?: van)?"),
    before_version=Cue(r"(?:versie|paragraaf|hoofdstuk|artikel|art)\.?"),
)

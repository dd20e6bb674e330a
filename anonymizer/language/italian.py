"""Italian, of Italy and Switzerland."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Language
from anonymizer.language.continental import HOUSE_NUMBER, street_name
from anonymizer.language.cues import Cue, one_of, words

_UNITS = "uno?|due|tr[eé]|quattro|cinque|sei|sette|otto|nove"
_TEENS = "dieci|(?:un|do|tre|quattor|quin|se)dici|diciassette|diciotto|diciannove"
_TENS = "venti?|(?:tre|quara|cinqua|sessa|setta|otta)nta?"
_UNDER_100 = f"(?:{_TENS}|novanta?)(?:{_UNITS})?|{_TEENS}|{_UNITS}"
_AGE_WORDS = "anni aa enne età compiuto compie compleanno"
_ROADS = words(
    "via viale piazza piazzale piazzetta corso largo vicolo strada contrada lungomare borgo località"
    " traversa salita calle"
)
_NAME = street_name("de(?:ll[ae]|gli|[il]) |dell'|d[ai] |d'")
_WHO = r"(?:paziente|cliente|dipendente|assistito|assicurato|socio|medico|titolare|intestatario|referente)"
_ANY, _OF = r"(?:.+ )?", r"(?: (?:di|del|della))? ?"
_NUMBER = rf"(?:numero|num|nr|n|id|codice|cod){_OF}"

ITALIAN = Language(
    "it",
    locale="it_IT",
    filters=continental.filters(
        relative="(?:lune|marte|mercole|giove|vener)d[ìi]|sabato|domenica|oggi|ieri|(?:dopo)?domani|scors[oa]"
        "|prossim[oa]|settimana|mese|mattina|sera|ore",
        relative_example="«martedì scorso», non ‹martedì 3 maggio›",
        before_eponym="(?:morbo|malattia|sindrome|segno|scala|test|manovra|classificazione|catetere|linfoma|sarcoma"
        "|tiroidite|indice|criteri|frattura|cisti|intervento|esofago) di",
        eponym_example="morbo di «Crohn» della sig.ra ‹Crohn›",
        plain="paziente|pz|cliente|dottore(?:ssa)?|signor[ae]?|ssa|ciao|buongiorno|salve|grazie|saluti|gentile"
        "|pronto soccorso|ospedale",
        plain_example="«Buongiorno» ‹Ilaria›",
        department=r"(?:(?:reparto |unità operativa |ambulatorio )?di )?(?:\w*(?:logia|iatria|pedia)|medicina interna"
        r"|chirurgia)",
        department_example="«Reparto di Cardiologia», ‹Ambulatorio di Lodi›",
    ),
    lists={"REGION": ("regions_it",), "DRUG": ("drugs", "drugs_it")},
    sure_fields={
        "USERNAME": "nome ?utente",
        "PERSON": rf"{_ANY}cognome(?: (?:e )?nome|{_OF}{_WHO})?|nome{_OF}{_WHO}|nominativo",
        "EMAIL_ADDRESS": r"posta elettronica|indirizzo (?:mail|pec)",
        "PHONE_NUMBER": rf"{_ANY}cellulare|recapito telefonico",
        "DATE_TIME": rf"data{_OF}(?:nascita|decesso|morte|ricovero|dimissione|visita|assunzione)|nat[oa] il",
        "ADDRESS": rf"indirizzo(?:{_OF}(?:residenza|spedizione|fatturazione|{_WHO}))?|(?:numero )?civico",
        "LOCATION": rf"(?:luogo|comune|citta){_OF}(?:nascita|residenza)|comune|citta|localita|residenza|nat[oa] a",
        "ORGANIZATION": r"azienda|ragione sociale|datore di lavoro|ditta|ospedale",
        "MEDICAL_RECORD": rf"{_NUMBER}(?:paziente|cartella(?: clinica)?)|nosologico",
        "IT_FISCAL_CODE": rf"{_ANY}cod(?:ice)? ?fisc(?:ale)?(?:{_OF}{_WHO})?",
        "SECRET": r"parola d ordine",
        "ID": rf"{_NUMBER}(?:{_WHO}|conto|polizza|pratica|documento|patente)|(?:partita|p) ?iva|matricola|targa"
        rf"|(?:{_NUMBER})?(?:passaporto|tessera sanitaria|carta (?:d |di )?identita)",
    },
    likely_fields={
        CATEGORY: rf"sesso|stato civile|reparto|valuta|(?:nome{_OF})?prodotto|diagnosi",
        "PERSON": rf"{_WHO}|mittente",
        "AGE": "eta anni",
        "YEAR": rf"anno(?:{_OF}nascita)?",
        "REGION": r"nazione|regione",
        "NRP": r"nazionalita|cittadinanza",
        "PROFESSION": "professione",
        QUANTITY: r"(?:importo|prezzo|quantita|totale|stipendio|altezza|durata)(?: .+)?",
        "ID": rf"{_NUMBER}(?:ordine|fattura)",
        PROSE: r"descrizione|messaggio|oggetto|commento",
    },
    birth_fields=Cue(r"\b(?:nascita|nat[oa] il)\b"),
    common_words=words("il di che non della sono è gli nel per una con del alla anche ha ho più"),
    roles=continental.roles(
        """io tu cliente operatore operatrice agente visitatore utente ospite sistema assistenza medico
        paziente mamma papà domanda risposta"""
    ),
    titles=words(
        "sig sigg signor signore signora signorina dott dottor dottore dottoressa dr ssa prof avv ing geom rag"
    ),
    particles=words("di de del della dal dalla da lo la d"),
    not_name_parts=words("e ed ra"),
    before_name=Cue(
        r"(?i:\b(?:nome|cognome|paziente|da|a))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Ciao|Gentile|Car[oa]|(?i:sig\.ra|mi chiamo|nome è)) ",
        "nome cognome paziente da a ciao gentile caro cara sig chiamo",
    ),
    legal_forms=words("srl spa snc sas srls"),
    street=Cue(
        rf"(?:(?i:{one_of(_ROADS)})|[Vv]\.le|[Pp]\.zz?a|[Cc]\.so) {_NAME},? (?:n[.°] ?)?{HOUSE_NUMBER}"
        rf"|(?:[Vv]iale|[Pp]iazza(?:le)?|[Vv]icolo|(?<=in )[Vv]ia) {_NAME}",
        " ".join(_ROADS) + " v p c",
    ),
    post_box=Cue(r"casella postale|c\.p\.", "casella p"),
    postcode=Cue(r"c\.?a\.?p\.?", "cap p"),
    postcode_before_town=Cue(r"(?:I-)?\d{5}|CH-\d{4}"),
    before_region=Cue(r"(?:(?:il|la|gli|i) |l(?=[aeiou]))?(?:(?:repubblica|regione|canton|cantone) )?"),
    months=continental.months("it", "sett"),
    wordlike_months=Cue(r"\b(?:mar|ago|sett?|gen|mag)\b"),
    ordinal_ending=Cue("º|°|o"),
    spelled_days=Cue(rf"primo|(?:venti?|trenta?)(?:{_UNITS})?|{_TEENS}|(?!un)(?:{_UNITS})"),
    weekdays=continental.weekdays("it"),
    spelled_years=Cue(rf"(?:mille ?novecento?|duemila) ?(?:{_UNDER_100})?"),
    before_month=Cue("di |"),
    before_year=Cue("del "),
    ranges=Cue("al|e"),
    before_date=Cue(r"\b(?:il|dal|al|del|data|giorno|entro)[ :.]{1,3}|l'"),
    before_fraction=Cue(
        r"\b(?:apgar|grado|nrs|vas|gcs|forza|pagina|ciclo|visus|pa|soffio)(?: di)?[ :(]{1,3}"
    ),
    after_fraction=Cue(r" ?(?:compress[ae]|cpr?|punti|ore|giorni|settimane|mesi|volte)\b"),
    before_law=Cue(r"(?:n[.°]|legge|l\.|lgs\.?|decreto|regolamento|direttiva|\)) ?"),
    before_age=Cue(r"\b(?:età(?: di)?|di anni|compiuto|compie)[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r"[ -]?(?:anni|aa|enne)\b", _AGE_WORDS),
    birthday=Cue("[°ºo] compleanno"),
    after_infant_age=Cue(r" (?:mesi|settimane|giorni) di (?:età|vita)", "mesi settimane giorni"),
    aged_things=Cue(r"giorni|settimane|mesi|fa\b|dopo|di (?:storia|attività)"),
    young_ages=Cue(rf"(?:{_TENS})(?:{_UNITS})?|{_TEENS}|{_UNITS}"),
    old_ages=Cue(rf"(?:novanta?|cento)(?:{_UNITS})?"),
    old_age_stems=Cue("novant|cent"),
    spoken_numbers=Cue(rf"\b(?:zero|{_UNDER_100})\b|cento|mil[al]"),
    counting="zero uno due tre quattro cinque sei sette otto nove",
    spoken_at=Cue("at|chiocciola"),
    spoken_dot=Cue("punto|dot"),
    phone=Cue(
        r"(?:telefono|cellulare|cell|recapito|(?:ri)?chiama(?:re|mi|temi|rmi)?|contattarmi)"
        r"(?: (?:è|il|allo?|numero|telefonico))*+"
    ),
    local_phone=Cue(
        r"3[1-9]\d[ ./-](?:\d{6,7}|\d{3}[ .]\d{4}|\d{3} \d\d \d\d|\d\d \d\d \d{3})|0\d{1,3}/\d{5,8}"
    ),
    extension=Cue(r"interno(?= \d{3})|cicalino", "interno cicalino"),
    number_words=Cue("numero|num|nr|n"),
    linking_verbs=Cue("è il|è|era"),
    strong_id_cues=words("passaporto patente matricola targa nosologico pod pdr cro"),
    weak_id_cues=words(
        """cliente pratica contratto conto ordine fattura polizza sinistro tessera sanitaria riferimento rif
        prenotazione spedizione seriale carta protocollo prot identità segnalazione utenza"""
    ),
    record_number=Cue("cartella(?: clinica)?|(?:codice|id) paziente"),
    last_digits=Cue(r"(?:termina|finisce|terminante) (?:con|in|per)|ultime (?:quattro|4) cifre(?: sono)?"),
    secret=Cue("password|parola d'ordine|chiave (?:di accesso|api)", "password ordine chiave"),
    secret_verbs=Cue("è|e'|era|sarà|ora|temporanea|provvisoria|attuale|nuova|in"),
    passwords=words("password"),
    pin=Cue(r"(?:pin|codice di (?:verifica|sicurezza|accesso))(?: è)?", "pin codice"),
    units=Cue(r"€|chf|franchi|ui|unità|secondi|minuti|ore|abitanti|volte|copie|pezzi|righe"),
    counters=Cue(r"(?:euro|importo|totale|saldo|prezzo|pagina|riga|piastrine|leucociti)(?: di)?"),
    before_version=Cue(r"(?:versione|paragrafo|capitolo|articolo|art|comma)\.?"),
)

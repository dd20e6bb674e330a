"""French, of France, Belgium, Switzerland, Luxembourg and Canada."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Language
from anonymizer.language.continental import street_name
from anonymizer.language.cues import Cue, one_of, words

_UNITS = "une?|deux|trois|quatre|cinq|six|sept|huit|neuf"
_TEENS = "dix(?:[ -](?:sept|huit|neuf))?|onze|douze|treize|quatorze|quinze|seize"
_TENS = "quatre[ -]vingts?|vingt|trente|quarante|cinquante|soixante|septante|huitante"
_UNDER_100 = f"(?:{_TENS}|nonante)(?:[ -](?:et[ -])?(?:{_TEENS}|{_UNITS}))?|{_TEENS}|{_UNITS}"
_AGE_WORDS = "ans âge age âgé âgée anniversaire"
_ROADS = words("rue avenue boulevard bd impasse allée chemin quai chaussée faubourg ruelle")
_WORDLIKE_ROADS = words(
    "place route cours square passage av imp all ch rte pl résidence lotissement rang montée"
    " traverse sentier cité hameau esplanade promenade"
)
_NAME = street_name("de la |de l'|du |des |de |d'|la |le |l'|aux? ")
_WHO = r"(?:patiente?|cliente?|salarie|employe|assure|adherent|medecin|titulaire|beneficiaire|eleve|usager|contact)"
_ANY, _OF = r"(?:.+ )?", r"(?: (?:de la|de l|du|de|d))? ?"
_NUMBER = rf"(?:numero|num|no|n|id|identifiant){_OF}"

FRENCH = Language(
    "fr",
    locale="fr_FR",
    filters=continental.filters(
        relative="(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|aujourd'hui|hier|demain|derni(?:er|ère)|prochaine?"
        r"|semaine|mois|matin|soir|[jms] ?\+?\d{1,2}|\d\d? ?h ?(?:\d\d)?",
        relative_example="«mardi prochain», pas ‹mardi 3 mai›",
        before_eponym="(?:maladie|syndrome|signe|score|test|man(?:œ|oe)uvre|classification|sonde|lymphome|sarcome"
        "|thyroïdite|échelle|indice|critères|fracture|kyste|stade|intervention|coloration) d[e']",
        eponym_example="la maladie de «Crohn» de Mme ‹Crohn›",
        plain="patiente?|cliente?|docteur|madame|monsieur|bonjour|salut|merci|cordialement|cdlt|urgences|samu|smur"
        "|ehpad|hôpital|clinique|réanimation",
        plain_example="«Bonjour» ‹Maud›",
        department=r"(?:(?:service |unité |pôle )?d(?:e |'))?(?:\w*(?:logie|iatrie|chirurgie)"
        r"|médecine interne|réanimation)",
        department_example="«Service de cardiologie», ‹Service de Lodève›",
    ),
    lists={"REGION": ("regions_fr",), "DRUG": ("drugs", "drugs_fr")},
    sure_fields={
        "USERNAME": rf"nom{_OF}utilisateur|identifiant de connexion",
        "PERSON": rf"{_ANY}prenoms?(?:{_OF}{_WHO}| nom| usuel)?|nom{_OF}(?:famille|naissance|jeune fille|usage|usuel"
        rf"|complet|marital|{_WHO})|patronyme|medecin traitant",
        "EMAIL_ADDRESS": r"(?:adresse )?courriel|adresse (?:mail|electronique)",
        "PHONE_NUMBER": rf"(?:{_NUMBER})?(?:telephone|tel) (?:fixe|portable|domicile|pro|{_WHO})|telecopie"
        rf"|{_NUMBER}portable",
        "DATE_TIME": r"(?:nee?|ne e|decedee?) le|ddn|date (?:de )?naissance",
        "ADDRESS": rf"adresse (?:postale|complete|{_WHO}|de \w+)|{_ANY}code postal|rue|(?:nom|numero){_OF}(?:rue|voie)"
        r"|complement d adresse|lieu dit",
        "LOCATION": rf"(?:lieu|ville|commune){_OF}(?:naissance|residence|deces)|commune|localite",
        "ORGANIZATION": r"entreprise|societe|employeur|raison sociale|etablissement|mutuelle|hopital",
        "MEDICAL_RECORD": rf"ipp|{_NUMBER}(?:patient|sejour)",
        "SECRET": rf"{_ANY}(?:mot de passe|motdepasse|mdp|code secret|code confidentiel)",
        "ID": rf"{_NUMBER}(?:{_WHO}|secu|ss|compte|contrat|dossier|passeport|permis|police|fiscal|national|avs|serie)"
        rf"|(?:{_NUMBER})?(?:securite sociale|registre national|assurance (?:sociale|maladie)|immatriculation|siret)"
        r"|matricule|niss|rpps",
    },
    likely_fields={
        CATEGORY: rf"sexe|civilite|statut|categorie|unite|devise|(?:nom{_OF})?produit|libelle",
        "PERSON": rf"{_WHO}|expediteur|destinataire|auteur|responsable",
        "PHONE_NUMBER": "portable",
        "YEAR": rf"annee(?:{_OF}naissance)?",
        "REGION": "pays",
        "NRP": "nationalite",
        "PROFESSION": "metier",
        QUANTITY: r"(?:montant|prix|quantite|solde|salaire|poids|taille|duree|nb)(?: .+)?",
        "ID": rf"{_NUMBER}(?:commande|facture)|identifiant|nir",
        PROSE: r"commentaire|remarque|objet|motif",
    },
    birth_fields=Cue(r"\b(?:ddn|nee? le)\b"),
    common_words=words(
        "le la les des est une dans pour avec sur pas qui été au et du il elle je vous nous vin"
    ),
    roles=continental.roles(
        """moi toi cliente conseiller conseillère opérateur appelant visiteur utilisateur invité système
        médecin patient patiente maman papa question réponse"""
    ),
    titles=words("monsieur madame mademoiselle mme mmes mlle mr dr docteur pr professeur maître"),
    particles=words("de du des le la d van el al ben"),
    not_name_parts=words("et née épouse ép veuve fils père"),
    before_name=Cue(
        r"(?i:\b(?:nom|prénom|patiente?|de|à))[ \t]?:[ \t]{0,8}|\b(?:Bonjour|Cher|Chère|M\.|(?i:m'appelle|nom est)) ",
        "nom prénom patient patiente de à bonjour cher chère m appelle",
    ),
    legal_forms=words("sarl sas sasu eurl sprl"),
    street=Cue(
        rf"(?:\d{{1,4}}(?: ?(?:bis|ter|[A-D]))?,? (?i:{one_of(_ROADS | _WORDLIKE_ROADS)})|(?i:{one_of(_ROADS)}))"
        rf"\.? {_NAME}|(?:[Ll]ieu-dit|ZAC|ZI) {_NAME}|(?i:cedex)(?: \d\d?\b)?",
        " ".join(_ROADS | _WORDLIKE_ROADS) + " lieu zac zi cedex",
    ),
    post_box=Cue(r"b\.?p\.?|c\.p\.|bo[iî]te postale|case postale", "bp p postale"),
    postcode=Cue("code postal(?: est)?|cp|npa", "postal cp npa"),
    postcode_before_town=Cue(r"(?:F-)?\d\d ?\d{3}|(?:B|CH|L)-\d{4}|(?!19|20)\d{4}"),
    before_region=Cue(r"(?:l[ae]s? |l(?=[aeiou]))?(?:(?:region|canton|province|republique) (?:d[eu] )?)?"),
    months=continental.months("fr", "fév juill"),
    wordlike_months=Cue(r"\bsept\b(?!\.)"),
    ordinal_ending=Cue("er"),
    spelled_days=Cue(
        rf"premier|(?:vingt|trente)(?:[ -](?:et[ -])?(?:{_UNITS}))?|{_TEENS}|(?!un)(?:{_UNITS})"
    ),
    weekdays=continental.weekdays("fr"),
    spelled_years=Cue(rf"(?:(?:mille[ -]neuf|dix[ -]neuf)[ -]cents?|deux[ -]mille)(?:[ -](?:{_UNDER_100}))?"),
    before_month=Cue("du mois de |"),
    ranges=Cue("au|et|à"),
    before_date=Cue(r"\b(?:le|du|au|depuis|date|ddn|rdv)[ :.]{1,3}"),
    before_fraction=Cue(
        r"\b(?:apgar|grade|score|eva|glasgow|force|page|étape|cycle|acuité|ta|pa|cotée?)(?: à| de)?[ :(]{1,3}"
    ),
    after_fraction=Cue(r" ?(?:comprimés?|cp|points|des|ème|e|ganglions)\b"),
    before_law=Cue(r"(?:n[o°º]\.?|loi|décret|règlement|directive|\)) ?"),
    before_age=Cue(r"\b[âa]g(?:e|ée?)(?: de)?[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r" ?ans\b", _AGE_WORDS),
    birthday=Cue("(?:e|ème) anniversaire"),
    aged_things=Cue("jours|semaines|mois|d'(?:histoire|existence)|plus tard|après"),
    young_ages=Cue(rf"(?:{_TENS})(?:[ -](?:et[ -])?(?:{_UNITS}))?|{_TEENS}|{_UNITS}"),
    old_ages=Cue(
        rf"quatre[ -]vingt[ -](?:{_TEENS})|(?:nonante|cent)(?:[ -](?:et[ -])?(?:{_UNITS}))?",
    ),
    old_age_stems=Cue(rf"quatre[ -]vingts?[ -](?:{_TEENS})|nona|cent"),
    spoken_numbers=Cue(rf"\b(?:z[ée]ro|cents?|mille|{_UNDER_100})\b"),
    counting="zéro un deux trois quatre cinq six sept huit neuf",
    spoken_at=Cue("at|arr?obase"),
    spoken_dot=Cue("point|dot"),
    phone=Cue(
        r"(?:t[ée]l|t[ée]l[ée]phone|portable|fixe|natel|gsm|télécopie|joignable|joindre|r?appele[rz](?:-moi)?)"
        r"(?: (?:est|le|au))*+"
    ),
    local_phone=Cue(r"0[1-9]\d{0,2}/\d{2,3}(?:[ .]?\d\d){2}"),
    extension=Cue("poste|bip", "poste bip"),
    number_words=Cue("numéro|numero|num|no|nº"),
    linking_verbs=Cue("est le|est|était"),
    strong_id_cues=words(
        "matricule passeport cni siret siren rpps adeli finess rib allocataire immatriculation"
    ),
    weak_id_cues=words(
        """client dossier contrat compte commande facture police sinistre adhérent assuré abonné permis référence réf
        colis suivi réservation série carte identifiant fiscal étudiant mutuelle"""
    ),
    record_number=Cue(r"ipp|nda|nip|iep|(?:n[°o]|numéro) (?:de )?(?:patient|séjour)"),
    last_digits=Cue(r"(?:terminant|termine|finissant|finit) par|derniers chiffres(?: sont)?"),
    secret=Cue(r"mot de passe|mdp|code d'accès|clé (?:d')?(?:api|wifi)", "passe mdp accès clé"),
    secret_verbs=Cue("est|était|c'est|sera|provisoire|temporaire|actuel|maintenant|par|en|:"),
    passwords=words("passe mdp"),
    pin=Cue(
        r"(?:digicode|code (?:pin|secret|confidentiel|de vérification|porte))(?: est(?: le)?)?",
        "code digicode",
    ),
    units=Cue(r"€|chf|francs|ui|unités|secondes|heures|lignes|habitants|fois|éléments|exemplaires"),
    counters=Cue(r"(?:chf|montant|somme|solde|prix|ligne|plaquettes|leucocytes)(?: de| à)?"),
    before_version=Cue(r"(?:paragraphe|chapitre|article|art)\.?"),
)

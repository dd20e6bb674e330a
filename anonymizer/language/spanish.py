"""Spanish, of Spain and Latin America."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Language
from anonymizer.language.continental import HOUSE_NUMBER, street_name
from anonymizer.language.cues import Cue, one_of, words

_UNITS = "un[oa]?|dos|tres|cuatro|cinco|seis|siete|ocho|nueve"
_TO_29 = r"diez|once|doce|trece|catorce|quince|veinte|(?:dieci|veinti)[a-zéóú]{2,6}"
_TENS = "treinta|cuarenta|cincuenta|sesenta|setenta|ochenta"
_UNDER_100 = f"(?:{_TENS}|noventa)(?: y (?:{_UNITS}))?|{_TO_29}|{_UNITS}"
_AGE_WORDS = "años anos edad cumplió cumple cumpleaños"
_ROADS = words(
    "calle avenida avda av bulevar blvd bv plaza pza paseo carretera ctra "
    "camino ronda travesía pasaje calzada carrer jirón"
)
_NAME = street_name("de la |de l[oa]s |del |de |la |el |l[oa]s ")
_FLOOR = r"(?:,? (?:- )?\d{1,2}\.?[ºª°o] ?(?:[A-H]\b|(?i:izq|dcha|der)\w{0,6}|\d[ºª°a])?)?"
_WHO = r"(?:paciente|cliente|emplead[oa]|asegurad[oa]|soci[oa]|medico|titular|alumn[oa]|contacto|padre|madre|tutor)"
_ANY, _OF = r"(?:.+ )?", r"(?: (?:de la|del|de))? ?"
_NUMBER = rf"(?:numero|num|nro|no|n|id){_OF}"

SPANISH = Language(
    "es",
    locale="es_ES",
    filters=continental.filters(
        relative="lunes|martes|mi[ée]rcoles|jueves|viernes|s[áa]bado|domingo|hoy|(?:ante)?ayer|mañana|pasad[oa]"
        "|pr[óo]xim[oa]|semana|mes|tarde|noche|el|la|por",
        relative_example="«el martes pasado», no ‹martes 3 de mayo›",
        before_eponym="(?:enfermedad|s[íi]ndrome|signo|escala|test|prueba|maniobra|clasificación|sonda|linfoma|sarcoma"
        "|tiroiditis|índice|criterios|fractura|quiste|tumor|técnica|tinción|células|cápsula|esófago) de",
        eponym_example="enfermedad de «Crohn» de la Sra. ‹Crohn›",
        plain="paciente|cliente|doctora?|señora?|hola|gracias|saludos|atentamente|urgencias|uci|hospital",
        plain_example="«Hola» ‹Nuria›",
        department=r"servicio(?: de)?|(?:(?:servicio |unidad |sección )?de )?(?:\w*(?:log[íi]a|iatría|pedia"
        r"|cirugía)|medicina interna"
        r"|cirugía \w+|urgencias)",
        department_example="«Servicio de Urología», ‹Servicio de Lorca›",
    ),
    lists={"REGION": ("regions_es",), "DRUG": ("drugs", "drugs_es")},
    sure_fields={
        "USERNAME": rf"nombre{_OF}usuario",
        "PERSON": rf"{_ANY}apellidos?(?: paterno| materno| y nombres?|{_OF}{_WHO})?"
        rf"|nombres?{_OF}(?:completo|pila|{_WHO})|(?:primer|segundo) nombre",
        "EMAIL_ADDRESS": rf"{_ANY}correo (?:electronico|{_WHO})",
        "PHONE_NUMBER": rf"{_ANY}(?:movil|celular|tfno|tlf)|telefono{_OF}(?:fijo|casa|trabajo|{_WHO})",
        "DATE_TIME": r"(?:f|fec) ?nac(?:imiento)?|fecha(?: .+)?",
        "ADDRESS": rf"{_ANY}(?:domicilio|calle|cod postal)|direccion{_OF}(?:postal|envio|entrega|{_WHO})",
        "LOCATION": rf"(?:lugar|ciudad){_OF}(?:nacimiento|residencia)|localidad|municipio|comuna|barrio",
        "ORGANIZATION": r"empresa|razon social|empleador|aseguradora|centro de salud",
        "MEDICAL_RECORD": rf"nhc|(?:{_NUMBER})?historia clinica|{_NUMBER}(?:historia|paciente)",
        "SECRET": rf"{_ANY}(?:contrasena|clave de acceso)",
        "ID": rf"(?:{_NUMBER})?(?:nif|nie|curp|cuit|cuil|rut|cedula|pasaporte|seguridad social|nuss|cipa|matricula)"
        rf"(?:{_OF}(?:{_WHO}|identidad|ciudadania))?|{_NUMBER}(?:{_WHO}|cuenta|poliza|documento|expediente|afiliado)",
    },
    likely_fields={
        CATEGORY: rf"sexo|genero|estado civil|tipo(?: .+)?|categoria|unidad|moneda|(?:nombre{_OF})?producto"
        r"|diagnostico",
        "PERSON": rf"{_WHO}|remitente|destinatario|usuario",
        "AGE": "edad",
        "YEAR": rf"an(?:i?o|yo)(?:{_OF}nacimiento)?",
        "REGION": r"pais|comunidad autonoma",
        "NRP": "nacionalidad",
        "PROFESSION": r"profesion|ocupacion",
        QUANTITY: r"(?:importe|monto|precio|cantidad|saldo|salario|sueldo|peso|talla|duracion)(?: .+)?",
        "ID": rf"{_NUMBER}(?:pedido|factura)|expediente|nss",
        PROSE: r"comentario|observacion|descripcion|mensaje|asunto|nota",
    },
    birth_fields=Cue(r"\b(?:f|fec)? ?nac\b"),
    common_words=words("el los las del una por para que con está fue se su y es en lo al como pero"),
    roles=continental.roles(
        """yo tú cliente agente operador operadora asesor asesora visitante usuario invitado sistema soporte
        médico paciente mamá papá pregunta respuesta"""
    ),
    titles=words("sr sra srta señor señora señorita don doña dña dr dra doctor doctora lic ing prof"),
    particles=words("de del la las los san"),
    not_name_parts=words("y e hijo"),
    before_name=Cue(
        r"(?i:\b(?:nombre|apellidos?|paciente|médico|de|para|fdo\.?))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Hola|Estimad[oa]|Querid[oa]|(?i:me llamo|nombre es)) ",
        "nombre apellido apellidos paciente médico de para fdo hola estimado estimada querido querida llamo",
    ),
    legal_forms=words("sl slu srl"),
    street=Cue(
        rf"(?:(?i:{one_of(_ROADS)})\.? |[Cc]/\.? ?){_NAME}(?:,? (?:(?:n\.?[º°o]\.?|núm\."
        rf"|#) ?)?{HOUSE_NUMBER}{_FLOOR}|,? s/n)"
        rf"|(?:[Cc]alle|[Aa]venida|Avda\.) {_NAME}"
        r"|(?i:calle|carrera|cra\.?|diagonal|transversal) \d{1,3} ?[A-Z]? ?(?:#|No\.?) ?\d{1,3}[A-Z]? ?- ?\d{1,3}",
        " ".join(_ROADS) + " c carrera cra diagonal transversal",
    ),
    post_box=Cue(r"apartado(?: de correos| postal)|apdo\.?|casilla", "apartado apdo casilla"),
    postcode=Cue(r"c[óo]digo postal(?: es)?|c\.? ?p\.?", "postal cp p"),
    postcode_before_town=Cue(r"(?:E-)?\d{5}"),
    before_region=Cue(r"(?:el |l[oa]s? )?(?:(?:republica|reino|estado|comunidad|region|principado) de )?"),
    months=continental.months("es", "setiembre sept"),
    wordlike_months=Cue(r"\b(?:mar|ago)\b"),
    ordinal_ending=Cue("º|°|ro"),
    spelled_days=Cue(rf"primero|treinta(?: y uno)?|{_TO_29}|{_UNITS}"),
    weekdays=continental.weekdays("es"),
    spelled_years=Cue(rf"(?:mil novecientos|dos mil)(?: (?:{_UNDER_100}))?"),
    before_month=Cue("de "),
    before_year=Cue("del? (?:año )?"),
    ranges=Cue("al|y|a"),
    before_date=Cue(r"\b(?:el|del|al|desde|hasta|día|fecha|cita)[ :.]{1,3}"),
    before_fraction=Cue(
        r"\b(?:apgar|grado|eva|glasgow|fuerza|página|paso|ciclo|visual|av|ta|soplo)(?: de)?[ :(]{1,3}"
    ),
    after_fraction=Cue(
        r" ?(?:comprimidos?|puntos|partes|ganglios|horas|días|semanas|meses|en (?:el )?o[dij])\b"
    ),
    before_law=Cue(r"(?:n[o°º]\.?|ley|orgánica|decreto|reglamento|directiva|\)) ?"),
    before_age=Cue(r"\b(?:edad(?: de)?|cumpli[óo]|cumple)[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r" ?a[ñn]os\b", _AGE_WORDS),
    birthday=Cue("º? cumpleaños"),
    after_infant_age=Cue(r" (?:meses|semanas|días) de (?:edad|vida)", "meses semanas días"),
    aged_things=Cue("días|semanas|meses|de (?:historia|antigüedad)|después|atrás"),
    young_ages=Cue(rf"(?:{_TENS})(?: y (?:{_UNITS}))?|{_TO_29}|{_UNITS}"),
    old_ages=Cue(rf"noventa(?: y (?:{_UNITS}))?|ciento (?:{_UNITS})|cien"),
    old_age_stems=Cue("noventa|cien|nonagenari|centenari"),
    spoken_numbers=Cue(rf"\b(?:cero|mil|{_UNDER_100})\b|cien"),
    counting="cero uno dos tres cuatro cinco seis siete ocho nueve",
    spoken_at=Cue("arroba"),
    spoken_dot=Cue("punto|dot"),
    phone=Cue(
        r"(?:tel[ée]fono|tel[ée]f|tfno|tlfn?o?|m[óo]vil|celular|cel|fono|ll[áa]m[ae](?:r|n|me|nos|rme)?)"
        r"(?: (?:es|el|al|de contacto|fijo))*+"
    ),
    local_phone=Cue(
        r"[6-9]\d\d(?: \d\d){3}|[6-9]\d\d \d{3} \d{3}|9\d \d{3} \d\d \d\d|\(?\d\d\)? \d{4}[ -]\d{4}"
    ),
    extension=Cue("extensión|anexo(?= \\d{4})", "extensión anexo"),
    number_words=Cue("número|numero|núm|num|nro|no|nº"),
    linking_verbs=Cue("es el|es|era"),
    strong_id_cues=words(
        "pasaporte nass naf cip cipa sip tsi colegiado colegiada nocol matrícula clabe cbu episodio"
    ),
    weak_id_cues=words(
        """cliente expediente contrato cuenta pedido factura póliza siniestro socio afiliado afiliación referencia
        reserva localizador serie tarjeta folio incidencia caso documento envío seguimiento licencia"""
    ),
    record_number=Cue(r"nhc|n\.h\.c|historia cl[íi]nica|(?:n[°o]|número) de historia"),
    last_digits=Cue(r"(?:terminada?|acabada?|termina|acaba) en|últimos (?:cuatro|4) dígitos(?: son)?"),
    secret=Cue(r"contrase[ñn]a|clave(?: de acceso| del? wifi)?", "contraseña contrasena clave"),
    secret_verbs=Cue("es|era|será|ahora|temporal|provisional|actual|nueva|a|por"),
    passwords=words("contraseña contrasena"),
    pin=Cue(r"(?:pin|c[óo]digo de (?:verificación|seguridad|acceso))(?: es(?: el)?)?", "pin código codigo"),
    units=Cue(
        r"€|pesos|soles|dólares|ui|unidades|segundos|minutos|horas|habitantes|veces|copias|células|plaquetas"
    ),
    counters=Cue(r"(?:importe|monto|saldo|precio|página|línea|plaquetas|leucocitos)(?: de)?"),
    before_version=Cue(r"(?:versión|apartado|capítulo|artículo|art)\.?"),
)

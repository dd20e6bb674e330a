"""Portuguese, of Brazil and Portugal."""

from anonymizer.language import continental
from anonymizer.language.base import CATEGORY, PROSE, QUANTITY, Language
from anonymizer.language.continental import HOUSE_NUMBER, street_name
from anonymizer.language.cues import Cue, one_of, words

_UNITS = "uma?|dois|duas|tr[êe]s|quatro|cinco|seis|sete|oito|nove"
_TEENS = "dez[ea](?:sseis|ssete|nove)|dezoito|dez|onze|doze|treze|(?:ca|qua)torze|quinze"
_TENS = "vinte|trinta|quarenta|cinquenta|sessenta|setenta|oitenta"
_UNDER_100 = f"(?:{_TENS}|noventa)(?: e (?:{_UNITS}))?|{_TEENS}|{_UNITS}"
_AGE_WORDS = "anos idade completou aniversário"
_ROADS = words("rua r avenida av travessa tv alameda al praça praceta largo estrada rodovia beco calçada")
_NAME = street_name("d[aeo]s? ")
_FLAT = (
    r"(?:,? (?:- )?(?:(?i:apto?|ap|apartamento|bloco|casa|sala)\.? \w{1,4}\b|\d\d?\.?[º°o] ?(?i:esq|dto"
    r"|dir|frente)\w{0,5})){0,2}"
)
_WHO = r"(?:paciente|cliente|utente|doente|funcionario|segurado|socio|medico|titular|aluno|contato|pai|mae|responsavel)"
_ANY, _OF = r"(?:.+ )?", r"(?: d[aeo])? ?"
_NUMBER = rf"(?:numero|num|nr|no|n|id){_OF}"

PORTUGUESE = Language(
    "pt",
    locale="pt_BR",
    filters=continental.filters(
        relative=r"segunda|terça|quarta|quinta|sexta|feira|s[áa]bado|domingo|hoje|(?:ante)?ontem|amanhã|passad[oa]"
        r"|pr[óo]xim[oa]|semana|mês|manhã|tarde|noite|\d\d?h(?:\d\d)?",
        relative_example="«próxima terça-feira», não ‹terça, 3 de maio›",
        before_eponym="(?:doença|s[íi]ndrom[ea]|sinal|escala|teste|manobra|classificação|sonda|linfoma|sarcoma"
        "|tireoidite|tiroidite|índice|critérios|fratura|cisto|quisto|tumor|técnica|esôfago) de",
        eponym_example="doença de «Crohn» da Sra. ‹Crohn›",
        plain="paciente|cliente|utente|doutora?|senhora?|olá|oi|obrigad[oa]|abraços?|abs|att|atenciosamente"
        "|cumprimentos|uti|ubs|upa|hospital",
        plain_example="«Olá» ‹Rui›",
        department=r"(?:(?:serviço |unidade |setor )?de )?(?:\w*(?:logia|iatria|pedia)|medicina interna"
        r"|cirurgia geral|urgência)",
        department_example="«Serviço de Cardiologia», ‹Unidade de Loulé›",
    ),
    lists={"REGION": ("regions_pt",), "DRUG": ("drugs", "drugs_pt")},
    sure_fields={
        "USERNAME": rf"nome{_OF}(?:usuario|utilizador)",
        "PERSON": rf"{_ANY}(?:sobrenome|apelido)|nome{_OF}(?:completo|proprio|social|familia|{_WHO})"
        r"|(?:primeiro|ultimo) nome",
        "EMAIL_ADDRESS": r"(?:correio|endereco) eletronico",
        "PHONE_NUMBER": rf"{_ANY}(?:telefone|telemovel)(?:{_OF}(?:fixo|residencial|comercial|{_WHO}))?|fone",
        "DATE_TIME": rf"(?:data|dt){_OF}(?:nasc|nascimento|obito|admissao|alta|internacao|consulta|cadastro)"
        r"|nascimento",
        "ADDRESS": rf"{_ANY}(?:endereco|morada|logradouro|cep)(?:{_OF}(?:completo|entrega|{_WHO}))?|rua",
        "LOCATION": rf"{_ANY}(?:cidade|bairro|localidade|freguesia|concelho|naturalidade)|local de nascimento",
        "ORGANIZATION": r"razao social|nome fantasia|empregador|entidade patronal",
        "MEDICAL_RECORD": rf"(?:{_NUMBER})?prontuario|{_NUMBER}utente",
        "SECRET": rf"{_ANY}(?:senha|palavra passe)",
        "ID": rf"(?:{_NUMBER})?(?:cpf|cnpj|cpf cnpj|cnh|contribuinte|passaporte|cartao{_OF}(?:cidadao|sus))"
        rf"(?:{_OF}{_WHO})?|{_NUMBER}(?:{_WHO}|conta|apolice|processo|rg)",
    },
    likely_fields={
        CATEGORY: rf"situacao|unidade|moeda|(?:nome{_OF})?produto",
        "PERSON": rf"nome|{_WHO}|remetente",
        "AGE": "idade",
        "REGION": "uf",
        "NRP": "nacionalidade",
        "PROFESSION": "profissao",
        QUANTITY: r"(?:valor|preco|quantidade|qtde?|altura|duracao)(?: .+)?",
        "ID": r"rg|cns|pis",
        PROSE: r"observac(?:ao|oe)|descricao|mensagem|assunto",
    },
    birth_fields=Cue(r"\bnasc(?:imento)?\b"),
    common_words=words("o os as uma não com foi em ao do da que para é por mais mas está são"),
    roles=continental.roles(
        """eu você cliente atendente agente operador operadora visitante usuário utilizador convidado sistema
        suporte médico paciente mãe pai pergunta resposta"""
    ),
    titles=words("sr sra srta senhor senhora dona dom dr dra doutor doutora prof profa eng enf exmo exma"),
    particles=words("de da do das dos"),
    not_name_parts=words("e filho filha neto júnior jr sobrinho"),
    before_name=Cue(
        r"(?i:\b(?:nome|paciente|utente|de|para))[ \t]?:[ \t]{0,8}"
        r"|\b(?:Olá|Prezad[oa]|Car[oa]|(?i:me chamo|chamo-me|nome é)) ",
        "nome paciente utente de para olá prezado prezada caro cara chamo",
    ),
    legal_forms=words("ltda lda eireli"),
    street=Cue(
        rf"(?:(?i:{one_of(_ROADS - words('r al tv'))})\.?|R\.|Al\.|Tv\.) {_NAME},? "
        rf"(?:n\.?[º°o]\.? ?)?{HOUSE_NUMBER}{_FLAT}"
        rf"|(?:[Rr]ua|[Aa]venida|Travessa|Alameda) {_NAME}",
        " ".join(_ROADS),
    ),
    post_box=Cue("caixa postal|apartado", "caixa apartado"),
    postcode=Cue("cep(?: é)?|c[óo]digo postal", "cep postal"),
    postcode_before_town=Cue(r"\d{4}-\d{3}"),
    postcode_alone=Cue(r"\d\d\.?\d{3}-\d{3}"),
    before_region=Cue(r"(?:[oa]s? )?(?:(?:republica|reino|estado|regiao) d[aeo] )?"),
    months=continental.months("pt"),
    wordlike_months=Cue(r"\b(?:mar|dez|set|out|ago|[Mm]arco)\b"),
    ordinal_ending=Cue("º|°|o"),
    spelled_days=Cue(rf"primeiro|(?:vinte|trinta)(?: e (?:{_UNITS}))?|{_TEENS}|{_UNITS}"),
    weekdays=continental.weekdays("pt"),
    spelled_years=Cue(rf"(?:mil,? (?:e )?novecentos|dois mil)(?: e (?:{_UNDER_100}))?"),
    before_month=Cue("de "),
    before_year=Cue("de "),
    ranges=Cue("a|e|até"),
    before_date=Cue(r"\b(?:em|dia|desde|até|data|dn|nasc|vencimento)[ :.]{1,3}"),
    before_fraction=Cue(
        r"\b(?:apgar|grau|eva|dor|glasgow|força|página|passo|ciclo|parcela|pa|ta)(?: de)?[ :(]{1,3}"
    ),
    after_fraction=Cue(r" ?(?:comprimidos?|cp|pontos|h|horas|dias|semanas|meses)\b"),
    before_law=Cue(r"(?:n\.?[o°º]\.?|lei|decreto|portaria|regulamento|diretiva|\)) ?"),
    before_age=Cue(r"\b(?:idade(?: de)?|completou)[ :=]{1,3}", _AGE_WORDS),
    after_age=Cue(r" ?anos\b", _AGE_WORDS),
    birthday=Cue(r"\.?[ºo] aniversário"),
    after_infant_age=Cue(r" (?:meses|semanas|dias) de (?:idade|vida)", "meses semanas dias"),
    aged_things=Cue("dias|semanas|meses|de (?:história|existência)|depois|atrás"),
    young_ages=Cue(rf"(?:{_TENS})(?: e (?:{_UNITS}))?|{_TEENS}|{_UNITS}"),
    old_ages=Cue(rf"noventa(?: e (?:{_UNITS}))?|cento e (?:{_UNITS})|cem"),
    old_age_stems=Cue("noventa|cem|cent|nonagen"),
    spoken_numbers=Cue(rf"\b(?:zero|meia|mil|cem|{_UNDER_100})\b|cento"),
    counting="zero um dois três quatro cinco seis sete oito nove meia",
    spoken_at=Cue("arroba"),
    spoken_dot=Cue("ponto|dot"),
    phone=Cue(
        r"(?:telefone|telem[óo]vel|tlm|telem|telf?|celular|cel|fone|zap|whats|contac?to|lig(?:ar|ue|a))"
        r"(?: (?:é|o|no|para|pelo|fixo))*+"
    ),
    local_phone=Cue(
        r"(?:\(0?\d\d\) ?|\d\d )(?:9[ .]?)?\d{4}[ -]\d{4}|9\d{4}-\d{4}|(?:9[1236]|2\d)\d \d{3} \d{3}"
    ),
    extension=Cue("ramal|extensão", "ramal extensão"),
    number_words=Cue("número|numero|núm|num|no|nº"),
    linking_verbs=Cue("é o|é|era"),
    strong_id_cues=words(
        "passaporte matrícula protocolo carteirinha crm coren oab renavam nib contribuinte utente"
    ),
    weak_id_cues=words(
        """cliente processo contrato conta agência pedido encomenda fatura apólice sinistro sócio beneficiário
        referência reserva série cartão chamado rastreio cédula atendimento"""
    ),
    record_number=Cue("prontu[áa]rio|processo clínico"),
    last_digits=Cue(
        r"(?:terminad[oa]|termina) em|(?:cartão|com) final|últimos (?:quatro|4) dígitos(?: são)?"
    ),
    secret=Cue("senha|palavra[ -](?:passe|chave de acesso)", "senha passe chave"),
    secret_verbs=Cue("é|era|será|agora|temporária|provisória|atual|nova|para"),
    passwords=words("senha passe"),
    pin=Cue(r"(?:pin|senha|c[óo]digo de (?:verificação|segurança|acesso))(?: é)?", "pin senha código codigo"),
    units=Cue(r"€|reais|ui|unidades|segundos|minutos|horas|habitantes|vezes|cópias|células|plaquetas"),
    counters=Cue(r"(?:valor|montante|saldo|preço|página|linha|plaquetas|leucócitos)(?: de)?"),
    before_version=Cue(r"(?:versão|seção|secção|capítulo|artigo|art)\.?"),
)

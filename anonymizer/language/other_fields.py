"""The commonest names of columns and keys in languages that have no module. No model reads their values."""

import unicodedata

from anonymizer.language.base import QUANTITY, Language
from anonymizer.language.cues import one_of

# By line: Slavic in Latin letters, Nordic, other Latin, Cyrillic and Greek, East Asian and others.
_NAMES = {
    "PERSON": """imię nazwisko imię_i_nazwisko jméno příjmení meno priezvisko prezime priimek
        förnamn efternamn fornavn etternavn efternavn etunimi sukunimi
        soyad soyadı ad_soyad adı_soyadı vezetéknév keresztnév prenume họ_tên họ_và_tên nama_lengkap
        фамилия имя отчество фио прізвище імя επώνυμο ονοματεπώνυμο
        氏名 名前 姓名 姓 フリガナ ふりがな 이름 성명 ชื่อ นามสกุล الاسم""",
    "ADDRESS": """ulica ulice adresa kod_pocztowy psč
        adress gatuadress postnummer osoite postinumero
        lakcím irányítószám địa_chỉ alamat
        адрес адреса улица διεύθυνση
        住所 郵便番号 地址 住址 邮编 주소 우편번호 ที่อยู่ العنوان""",
    "LOCATION": """miasto miejscowość město obec
        postort poststed kaupunki
        şehir város oraș
        город місто πόλη
        市区町村 城市""",
    "PHONE_NUMBER": """numer_telefonu telefonní_číslo
        puhelin puhelinnumero
        telefonszám số_điện_thoại
        телефон номер_телефона τηλέφωνο
        電話 電話番号 携帯番号 电话 手机 手机号 电话号码 전화번호 휴대폰 โทรศัพท์ الهاتف""",
    "DATE_TIME": """data_urodzenia datum_narození dátum_narodenia
        fødselsdato syntymäaika
        doğum_tarihi data_nașterii ngày_sinh tanggal_lahir
        дата_рождения дата_народження
        生年月日 出生日期 생년월일 วันเกิด""",
    "ID": """pesel rodné_číslo oib jmbg
        personnummer fødselsnummer cpr_nummer henkilötunnus
        tc_kimlik_no tckn cnp
        паспорт снилс инн
        マイナンバー 身份证 身份证号 주민등록번호 주민번호""",
    "SECRET": """hasło haslo heslo lozinka
        lösenord passord adgangskode salasana
        şifre jelszó mật_khẩu kata_sandi
        пароль
        パスワード 密码 密碼 비밀번호""",
}
_AMOUNTS = "kwota cena ilość částka množství belopp beløb tutar fiyat összeg сумма цена количество 金額 数量 金额 금액"


def _pattern(names: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", names) if not unicodedata.combining(c))
    # Thai vowel signs are no letters, so a header's words are split at them.
    return one_of(
        frozenset(
            " ".join("".join(c if c.isalnum() else " " for c in name).split()) for name in plain.split()
        )
    )


OTHER_FIELDS = Language(
    "und",
    sure_fields={label: _pattern(names) for label, names in _NAMES.items()},
    likely_fields={QUANTITY: _pattern(_AMOUNTS)},
)

import configparser
import io
import tomllib

import dotenv
import pytest
import yaml

YAML = """\
# Ask imke@fernwick.io
db: &db
  password: hunter22x
  token: ${API_TOKEN}
  port: 5432
  zip: 94110
  url: postgres://svc:${PW:-Tr0ut!x9}@db.fernwick.io/shop
copy: *db
people: [Imke Darrow, 'Sean O''Brien', "Imke\\u0020Darrow"]
imke@fernwick.io: admin
env:
  - name: SMTP_PASSWORD
    value: otterpaws
note: |
  Call 503-284-7716.
said: he said "hi" to Imke Darrow's dog
"""


def test_yaml_loads_with_the_same_shape(run):
    output = run("app.yaml", YAML).stdout
    loaded = yaml.safe_load(output)
    assert loaded["db"] == loaded["copy"]
    assert "Tr0ut" not in output and "fernwick" not in output
    assert loaded["db"] | {"url": ""} == {
        "password": "[SECRET_1]",
        "token": "${API_TOKEN}",
        "port": 5432,
        "zip": "[ADDRESS_1]",
        "url": "",
    }
    assert loaded["people"] == ["[PERSON_1]", "[PERSON_2]", "[PERSON_1]"]
    assert loaded["[EMAIL_ADDRESS_1]"] == "admin"
    assert loaded["env"][0]["name"] == "SMTP_PASSWORD" and "otterpaws" not in output
    assert loaded["note"] == "Call [PHONE_NUMBER_1].\n"
    assert loaded["said"] == 'he said "hi" to [PERSON_1]\'s dog'


def test_toml_loads(run):
    text = """[owner]\nname = "Sean O'Brien"\ndob = 1979-05-27\nport = 5432\nall = [{email = 'p@fernwick.io'}]\n"""
    assert tomllib.loads(run("app.toml", text).stdout)["owner"] == {
        "name": "[PERSON_1]",
        "dob": "[DATE_TIME_1]",
        "port": 5432,
        "all": [{"email": "[EMAIL_ADDRESS_1]"}],
    }


def test_ini_loads(run):
    parser = configparser.ConfigParser()
    parser.read_string(
        run("app.ini", "[db]\npassword = otter\nsecret: %(password)s\ncc =\n  Imke Darrow\n").stdout
    )
    assert dict(parser["db"]) == {"password": "[SECRET_1]", "secret": "[SECRET_1]", "cc": "\n[PERSON_1]"}


def test_env_loads(run):
    text = 'export DB_PASSWORD=otter # live\nAPI_KEY="${KEY}"\n#SMTP_PASSWORD=beaver\nDEBUG=true\n'
    output = run(".env.local", text).stdout
    assert "beaver" not in output
    assert dotenv.dotenv_values(stream=io.StringIO(output), interpolate=False) == {
        "DB_PASSWORD": "[SECRET_1]",
        "API_KEY": "${KEY}",
        "DEBUG": "true",
    }


@pytest.mark.parametrize("suffix", ["yaml", "toml", "ini", "env", "ipynb", "srt", "diff", "sql"])
def test_broken_syntax_is_scanned_as_plain_text(run, cli, suffix):
    done = run(f"broken.{suffix}", '"Seen {on} March 3, 2021 [\n')
    assert done.stdout == '"Seen {on} [DATE_TIME_1] [\n'
    assert "plain text" in done.stderr
    assert cli("check", f"broken.{suffix}", "--model", "none").status == 1


COMPOSE = """\
apiVersion: monitoring.coreos.com/v1
annotations: {prometheus.io/scrape: "true"}
maintainers:
  - name: idarrow
services:
  fernd:
    container_name: fernd
    secrets:
      - db-password
    environment:
      - DB_USER=bholm
      - "SMTP_PASSWORD=${MAIL_PW:otter}"
      - EMPTY=
secrets:
  db-password:
    file: pw.txt
"""


def test_compose_keeps_its_own_names_and_loses_its_people(run):
    wanted = COMPOSE.replace("idarrow", '"[PERSON_1]"').replace("bholm", "[USERNAME_1]")
    assert run("compose.yaml", COMPOSE).stdout == wanted.replace("otter", "[SECRET_1]")


def test_settings_lose_what_rules_find_in_plain_text(run):
    kept = "TOKEN_TYPE=Bearer\nMAX_TOKENS=4096\nPASSWORD_FILE=./db/pw.txt\nPOSTGRES_USER=postgres\n"
    text = "DB_PASS={}\nGITHUB_TOKEN={}\nSECRET_KEY_BASE={}\n# {}\n" + kept
    given = text.format("otterpaws", "abcdefabcdef1234", "kdjfhskdjfh3", "https://fernwick.io/imke")
    assert run(".env", given).stdout == text.format("[SECRET_1]", "[SECRET_2]", "[SECRET_3]", "[URL_1]")

import subprocess

import pytest
from markdown_it import MarkdownIt

PYTHON = r'''"""Loader, by Imke Darrow <imke@fernwick.io>."""
import xml.etree.ElementTree
class Adam: pass
limit = +4294967296 if False else 0
name = "x"
owner = 'Sean O\'Brien'
home = r"C:\Users\idarrow\data"
greeting = f"Dear {name!r}, call 503-284-7716"
raw = b"mail imke@fernwick.io"
card = 4111111111111111
seed = 20240101
password = str(seed)  # Adam needs it. Ask Marisa Tolliver.
local = "http://127.0.0.1:8000"
'''


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_python_still_runs(run, ending):
    done = run("load.py", PYTHON.replace("\n", ending), "--model", "default")
    output = done.stdout
    assert "plain text" not in done.stderr
    values = {}
    exec(output, values)
    assert values["__doc__"] == "Loader, by [PERSON_1] <[EMAIL_ADDRESS_1]>."
    assert values["owner"] == "[PERSON_2]"
    assert values["home"] == r"C:\Users\[USERNAME_1]\data"
    assert values["greeting"] == "Dear 'x', call [PHONE_NUMBER_1]"
    assert (values["raw"], values["card"]) == (b"mail [EMAIL_ADDRESS_1]", "[CREDIT_CARD_1]")
    assert (values["password"], values["local"]) == ("20240101", "http://127.0.0.1:8000")
    assert f"# Adam needs it. Ask [PERSON_3].{ending}" in output


def test_an_original_is_escaped_when_it_is_put_into_new_code(run, cli, key, tmp_path):
    tag = run("note.txt", "Sean O'Brien", *key, "--vault", "v").stdout
    (tmp_path / "answer.py").write_text(f"who = 'Dear {tag}'\n")
    values = {}
    exec(cli("restore", "answer.py", *key, "--vault", "v").stdout, values)
    assert values["who"] == "Dear Sean O'Brien"


def test_a_shell_script_loses_its_bare_values(run):
    script = (
        "#!/bin/bash\nDB_PASSWORD=hunter22x\necho $DB_PASSWORD 10.2.3.4 'Imke Darrow' \"/home/idarrow/$1\"\n"
    )
    printed = subprocess.run(
        ["bash", "-fc", run("deploy", script).stdout, "", "a"], capture_output=True, text=True
    )
    assert printed.stdout == "[SECRET_1] [IP_ADDRESS_1] [PERSON_1] /home/[USERNAME_1]/a\n"


def test_prose_in_a_source_file_is_scanned_with_a_warning(run):
    done = run("notes.py", "x = 1\nShe was seen on March 3, 2021 at home\n")
    assert done.stdout == "x = 1\nShe was seen on [DATE_TIME_1] at home\n"
    assert "plain text" in done.stderr


def test_markdown_reads_a_block_in_its_language(run):
    text = (
        "On 2021-03-04:\n\n```python\nx = 2021-10-14  # Imke Darrow\n```\n\n```yaml\nto: Imke Darrow\n```\n"
    )
    output = run("README.md", text + "\n```python\nNever closed, on 2021-03-04\n").stdout
    blocks = [token.content for token in MarkdownIt().parse(output) if token.type == "fence"]
    assert blocks[:2] == ["x = 2021-10-14  # [PERSON_1]\n", 'to: "[PERSON_1]"\n']
    assert "2021-03-04" not in output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.go", 'package a\nimport (\n\t"gitlab.com/tools/mux"\n)\nvar home = "{}"\n'),
        ("a.js", 'import io from "socket.io"\nconst home = "{}"\n'),
    ],
)
def test_an_import_is_code_and_the_same_words_elsewhere_are_a_link(run, name, text):
    assert run(name, text.format("gitlab.com/tools/mux")).stdout == text.format("[URL_1]")


def test_a_build_file_keeps_its_name(cli, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/Dockerfile").write_text("FROM scratch\n")
    assert cli("run", "app", "-o", "out").status == 0
    assert (tmp_path / "out/Dockerfile").exists()


@pytest.mark.parametrize(
    ("name", "text", "value", "label"),
    [
        ("a.h", '#define WIFI_PASSWORD "{}"\nchar c = \'"\';\n', "otterpaws", "SECRET"),
        ("a.php", "<?php define('DB_PASSWORD', '{}');\n", "otterpaws", "SECRET"),
        ("a.java", 'class A {{ void f() {{ p.setPassword("{}"); }} }}\n', "otterpaws", "SECRET"),
        ("a.py", 'db_pass = "{}"\nfields = ["password", "email"]\n', "otterpaws", "SECRET"),
        ("a.py", 'connect(user="{}", charset="utf8")\n', "bholm", "USERNAME"),
        ("a.py", 'connect(host="{}", path="os.path")\n', "pg7.fernwick.internal", "URL"),
        ("a.py", "#!/home/{}/bin/python\n", "bholm", "USERNAME"),
        ("Dockerfile", "ENV DB_PASSWORD {}\n", "otterpaws", "SECRET"),
        ("a.jsx", "const a = <p>Born on {}</p>;\n", "March 3, 2021", "DATE_TIME"),
        ("a.rb", "puts 1\n__END__\nBorn on {}\n", "March 3, 2021", "DATE_TIME"),
        ("a.pl", "=head1 HISTORY\n\nBorn on {}\n\n=cut\n", "March 3, 2021", "DATE_TIME"),
        ("a.pl", "my @days = qw({});\n", "1951-03-04", "DATE_TIME"),
        ("a.sas", "data p; input dob $; datalines;\n{}\n;\n", "03/04/1951", "DATE_TIME"),
    ],
)
def test_a_value_is_found_wherever_its_language_puts_it(run, name, text, value, label):
    assert run(name, text.format(value)).stdout == text.format(f"[{label}_1]")


def test_the_model_reads_what_a_script_says_and_not_its_interpreter(run):
    done = run("a.sh", "#!/bin/sh\necho Dear Marisa Tolliver\n", "--model", "default")
    assert done.stdout == "#!/bin/sh\necho Dear [PERSON_1]\n"


def test_constants_stay(run):
    text = 'a = +4294967296\nb = "0123456789"\nc = "0123456789abcdef"\nd = "\\U0010ffff"\n'
    assert run("a.py", text).stdout == text

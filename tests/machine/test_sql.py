import glob
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest

SCHEMA = """
CREATE TABLE customers (
  id integer PRIMARY KEY, last_name varchar(40) NOT NULL, email text UNIQUE, dob date NOT NULL, zip varchar(5),
  referred_by integer REFERENCES customers (id), balance numeric(8, 2), notes text
);
INSERT INTO customers VALUES
  (4417023, 'O''Brien', 'sean@fernwick.io', '1984-05-03', '94110', NULL, 1984.50, 'one; two
ask Imke Darrow, it''s 503-284-7716'),
  (2147483001, 'Young', 'hope@fernwick.io', '1991-11-23', '10115', 4417023, 12.00, NULL);
"""
POSTGRES_ONLY = """
CREATE TABLE visits (visit_id uuid PRIMARY KEY, client_ip inet NOT NULL, details jsonb, scan bytea);
INSERT INTO visits VALUES ('0b5f6c1e-8a52-4c7d-9d3e-2f6a1b7c4e90', '10.2.3.4',
  '{"last_name": "Young", "said": "a \\"b\\""}', 'mail hope@fernwick.io');
"""
SECRETS = (
    "Brien",
    "Young",
    "fernwick",
    "1984-05-03",
    "94110",
    "Darrow",
    "7716",
    "4417023",
    "10.2.3.4",
    "0b5f6c1e",
)
JOINED = "SELECT count(*) FROM customers a JOIN customers b ON a.referred_by = b.id"


@pytest.mark.parametrize("mode", ["tag", "surrogate"])
def test_sqlite_loads_its_dump(run, mode):
    original, loaded = sqlite3.connect(":memory:"), sqlite3.connect(":memory:")
    original.executescript(SCHEMA)
    output = run("shop.sql", "\n".join(original.iterdump()), "--mode", mode).stdout
    assert [secret for secret in SECRETS if secret in output] == []
    loaded.executescript(output)
    assert loaded.execute(JOINED).fetchone() == (1,)
    assert sorted(loaded.execute("SELECT balance FROM customers")) == [(12,), (1984.5,)]


@pytest.fixture(scope="module")
def postgres(need):
    """Runs a client against a server of our own, which listens only on a socket in its folder."""
    initdb = next(iter(glob.glob("/usr/lib/postgresql/*/bin/initdb")), None) or shutil.which("initdb")
    need(initdb, "PostgreSQL")
    programs, user = Path(initdb).resolve().parent, "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def server(*command):
            subprocess.run(
                [programs / command[0], "-D", "data", *command[1:]], cwd=folder, user=user, check=True
            )

        def client(program, *options, given=""):
            command = [programs / program, "-h", folder, "-p", "5432", "-U", "idarrow", *options]
            done = subprocess.run(command, input=given, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout

        server("initdb", "-N", "-A", "trust", "-U", "idarrow", "-E", "UTF8", "--no-locale")
        server("pg_ctl", "-l", "log", "-o", f"-F -p 5432 -k {folder} -c listen_addresses=", "start")
        try:
            client("createdb", "shop")
            client("psql", "-v", "ON_ERROR_STOP=1", "shop", given=SCHEMA + POSTGRES_ONLY)
            yield client
        finally:
            server("pg_ctl", "-m", "immediate", "stop")


@pytest.mark.parametrize(("mode", "options"), [("tag", ()), ("surrogate", ()), ("redact", ("--inserts",))])
def test_postgres_loads_its_dump(run, postgres, mode, options):
    output = run("shop.sql", postgres("pg_dump", "shop", *options), "--mode", mode).stdout
    assert [secret for secret in (*SECRETS, "idarrow", b"fernwick".hex()) if secret in output] == []
    postgres("createdb", mode)
    postgres("psql", "-v", "ON_ERROR_STOP=1", mode, given=output)
    query = f"{JOINED}; SELECT sum(balance) FROM customers; SELECT details->>'said' FROM visits;"
    assert postgres("psql", "-At", mode, given=query).splitlines() == ["1", "1996.50", 'a "b"']


def test_mysql_keeps_its_escapes(run):
    head = "CREATE TABLE `a` (`city` text, `sex` enum('f','m'), `data` json, KEY k (city));\nINSERT INTO `a` VALUES "
    row = r"""('{}','f','{{\"name\":\"{}\",\"note\":\"it\'s due\\\\\"}}');"""
    output = run("a.sql", head + row.format("Bath", r"Sean O\'Brien")).stdout
    assert output == head + row.format("[LOCATION_1]", "[PERSON_1]")


def test_a_row_with_a_stray_quote_is_scanned_and_the_next_is_read(run):
    text = "INSERT INTO p (a, city) VALUES\n('it's due March 3, 2021', 1),\n('x', 'Bath');\n"
    done = run("a.sql", text)
    assert done.stdout == text.replace("March 3, 2021", "[DATE_TIME_1]").replace("Bath", "[LOCATION_1]")
    assert "plain text" in done.stderr


def test_a_value_is_whole_wherever_the_stream_is_cut(run):
    rows = ",".join(f"('{'ab ' * 700}''{n}','Bath')" for n in range(70))
    done = run("a.sql", f"INSERT INTO p (padding, city) VALUES {rows};", "--field", "p.city")
    assert done.stdout == f"INSERT INTO p (padding, city) VALUES {rows.replace('Bath', '[LOCATION_1]')};"


def test_statements_lose_their_passwords_and_listed_values(run):
    text = """CREATE ROLE app LOGIN PASSWORD '{}';\nCREATE USER 'app'@'{}' IDENTIFIED BY '{}';
DELETE FROM p WHERE last_name IN ('{}', '{}');\n"""
    output = run("a.sql", text.format("otter", "10.2.3.4", "beaver", "Young", "Long")).stdout
    assert output == text.format("[SECRET_1]", "[IP_ADDRESS_1]", "[SECRET_2]", "[PERSON_1]", "[PERSON_2]")


def test_rows_are_read_in_a_script_without_semicolons(run):
    text = (
        "SET IDENTITY_INSERT p ON\nINSERT [dbo].[p] ([city]) VALUES (N'{}')\nINSERT p ([zip]) VALUES ('{}')\n"
    )
    assert run("a.sql", text.format("Bath", "94110")).stdout == text.format("[LOCATION_1]", "[ADDRESS_1]")

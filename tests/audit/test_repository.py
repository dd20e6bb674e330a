import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOKEN = "ghp_" + "Zk81LmQw7Rt4" * 3
SECRETS, CONTACTS = ("--policy", "secrets"), ("--policy", "contacts")


def git(*arguments, folder="."):
    who = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    done = subprocess.run(["git", *who, "-C", folder, *arguments], check=True, capture_output=True, text=True)
    return done.stdout.strip()


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def commit(files, folder="."):
    write({f"{folder}/{name}": text for name, text in files.items()})
    for arguments in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "Add files"]:
        git(*arguments, folder=folder)


def places(result):
    return [":".join(line.split(":")[:2]) for line in result.stdout.splitlines()]


def test_git_scans_what_is_tracked_and_git_diff_what_changed(cli):
    commit({"old.txt": TOKEN, ".ci/env": TOKEN, "gone.txt": TOKEN, "src/app.txt": "clean\n"})
    write({"untracked.txt": TOKEN})
    Path("gone.txt").unlink()
    assert places(cli("check", "--git", *SECRETS)) == [".ci/env:1", "old.txt:1"]
    assert cli("check", "--git", "src", *SECRETS).status == 0
    unchanged = cli("check", "--git-diff", "HEAD", *SECRETS)
    assert (unchanged.status, unchanged.stderr) == (0, "Passed: no file has changed.\n")
    write({"src/app.txt": f"clean\n{TOKEN}\n"})
    assert places(cli("check", "--git-diff", "HEAD", *SECRETS)) == ["src/app.txt:2"]
    for revision in "nonesuch", "--output=written":
        result = cli("check", f"--git-diff={revision}", *SECRETS)
        assert result.status == 2 and "no such commit" in result.stderr
    assert not Path("written").exists()


def test_check_needs_a_path_or_a_repository(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    for arguments, cause in ((), "name a PATH"), (["--git"], "no Git repository"):
        result = cli("check", *arguments, *SECRETS)
        assert result.status == 2 and cause in result.stderr


def test_only_keeps_every_other_label(cli):
    text = f"Mail jo@fernwick.io from 10.2.3.4 in 2019 with {TOKEN}"
    result = cli("run", "--model", "none", "--only", "email,YEAR", stdin=text)
    assert result.stdout == f"Mail [EMAIL_ADDRESS_1] from 10.2.3.4 in [YEAR_1] with {TOKEN}"
    assert cli("run", *SECRETS, stdin=text).stdout == text.replace(TOKEN, "[SECRET_1]")
    assert "did you mean SECRET?" in cli("run", *SECRETS, "--only", "SECRETS", stdin=text).stderr


def test_secrets_are_found_by_the_cues_of_any_language(cli):
    result = cli("run", *SECRETS, stdin="contraseña: tr0ut-lantern\nwachtwoord = 'h4zel-orbit'\n")
    assert result.stdout == "contraseña: [SECRET_1]\nwachtwoord = '[SECRET_2]'\n"


@pytest.mark.parametrize(
    ("name", "harmless", "harmful"),
    [
        ("app.py", "connect(password=settings.db_password)", "connect(password='tr0ut-lantern')"),
        ("app.js", "const secret = config.secret2;", "// password: tr0ut-lantern"),
        (
            "yarn.lock",
            'hash-password: "^1.2.0"',
            "resolved https://ci:tr0ut-lantern@registry.npmjs.org/a.tgz",
        ),
        ("go.sum", "mod v1 h1:" + "1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN2+" + "abcdefgh=", "jo@fernwick.io"),
        (
            "LICENSE",
            "Copyright Jo <jo@fernwick.io>\nPermission is granted.",
            f"Permission is granted. {TOKEN}",
        ),
        ("ask.py", "ask('Password: ', default=None, key='a')", "ask('Password: ', token='Zk81LmQw7Rt4')"),
        ("tsconfig.json", '{"a": 1 // comment\n}', '{"a": 1 // jo@fernwick.io\n}'),
        ("page.txt", "See http://www.w3.org/2000/svg", "See http://www.w3.org.fernwick.io/jo"),
    ],
)
def test_boilerplate_is_no_finding(cli, name, harmless, harmful):
    for text, status in (harmless, 0), (harmful, 1):
        write({name: text + "\n"})
        assert cli("check", name, *SECRETS, "--only", "SECRET,EMAIL_ADDRESS,URL,CRYPTO").status == status


def test_a_mark_accepts_its_line_only_when_asked(cli):
    write({"a.py": f"a = '{TOKEN}', '{TOKEN}'  # anonymizer:allow\nb = '{TOKEN}'\n"})
    write({"b.jsonl": f'{{"a": "{TOKEN}"}}\n{{"a": "{TOKEN}", "b": "anonymizer:allow"}}\n'})
    assert len(places(cli("check", ".", *SECRETS))) == 5
    result = cli("check", ".", *SECRETS, "--inline-allow")
    assert places(result) == ["a.py:2", "b.jsonl:1"]
    assert "2 lines accepted by anonymizer:allow" in result.stderr


def test_wildcards_fit_whole_findings_and_idle_entries_are_reported(cli):
    write({"allow.txt": "*@fernwick.io\n\ndocs.python.org/*\n*.pypi.org/*\nImke Darrow\n"})
    kept = "jo@fernwick.io, https://docs.python.org/3/library/re.html"
    text = f"{kept} jo@fernwick.io.example.net https://other.net/a.pypi.org/b"
    result = cli("run", "--model", "none", "--allow", "allow.txt", stdin=text)
    assert result.stdout == f"{kept} [EMAIL_ADDRESS_1] [URL_1]"
    assert "2 of the allowed values matched nothing that was found: line 4, line 5" in result.stderr
    result = cli(
        "check", "-", "--model", "none", "--allow", "allow.txt", stdin=f"docs.python.org/a?t={TOKEN}"
    )
    assert "SECRET" in result.stdout and "line 1, line 4, line 5" in result.stderr


def test_a_baseline_follows_a_renamed_file_but_not_a_copy(cli):
    cli("keygen", "key")
    write({"data/a.txt": "jo@fernwick.io, al@fernwick.io", "data/b.txt": "jo@fernwick.io"})
    check = "check", "data", *CONTACTS, "--baseline", "baseline.json", "--key-file", "key"
    assert cli(*check, "--update-baseline").status == 0
    assert "a.txt" not in Path("baseline.json").read_text()
    write({"data/copy.txt": "al@fernwick.io"})
    assert places(cli(*check)) == ["data/copy.txt:1"]
    Path("data/copy.txt").unlink()
    Path("data/a.txt").rename("data/c.txt")
    assert cli(*check).status == 0
    write({"data/d.txt": "al@fernwick.io"})
    assert places(cli(*check)) == ["data/d.txt:1"]
    Path("data/d.txt").unlink()
    cli(*check, "--update-baseline")
    assert len(json.loads(Path("baseline.json").read_text())["files"]) == 2


def test_the_pre_commit_recipe_works_on_its_first_run(cli, tmp_path):
    """The hooks use the program that is installed here, which spares pre-commit a download."""
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text().replace("language: python", "language: system")
    commit({".pre-commit-hooks.yaml": hooks.replace("entry: ", f"entry: {sys.executable} -m ")}, "hooks")
    recipe = re.search(r"```yaml\n(repos:.*?)```", (ROOT / "docs/check.md").read_text(), re.DOTALL)[1]
    recipe = recipe.replace("REPOSITORY", "../hooks").replace(
        "COMMIT", git("rev-parse", "HEAD", folder="hooks")
    )
    files = {".pre-commit-config.yaml": recipe, "release/note.txt": "All is well.\n", "app.txt": TOKEN}
    commit(files, "project")
    result = subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "--all-files"],
        cwd="project",
        env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )
    assert re.search(r"(?s)secrets\.+Failed.*app.txt:1:1: SECRET.*check\.+Passed", result.stdout), (
        result.stdout
    )


def test_a_silent_pipe_gets_a_hint(monkeypatch, capsys):
    from anonymizer.cli import waiting

    reading, writing = os.pipe()
    with open(reading) as pipe, open(writing, "w") as feeder:
        monkeypatch.setattr("sys.stdin", pipe)
        monkeypatch.setattr(waiting, "_SECONDS", 0)
        waiting.hint_at_waiting([])
        assert "waiting for standard input" in capsys.readouterr().err
        print("text", file=feeder, flush=True)
        waiting.hint_at_waiting([])
        assert not capsys.readouterr().err


def test_a_check_tells_how_far_it_is_within_a_file(tmp_path):
    from anonymizer import Anonymizer

    (tmp_path / "long.txt").write_text(f"{TOKEN}\n{'word ' * 100_000}\n" * 3)
    watched, seen = [], []

    class Reporter:
        def issue(self, issue):
            seen.append(watched[0].within_file / watched[0].total_work)

        scanned = finish = lambda self, _: None

    Anonymizer("secrets").check(tmp_path, reporter=Reporter(), watch=watched.append)
    assert seen[0] < seen[-1] < 1 and watched[0].work == watched[0].total_work

"""What users stored with release 0.1.0 still opens. That release wrote version_1/, so never make it again.

Its keys protect nothing but these invented notes. Version 1 of baselines, manifests, vaults and surrogates is
stored beside the tests of each.
"""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from anonymizer import __version__

STORED = Path(__file__).parent / "version_1"
SURROGATES = "--model", "none", "--mode", "surrogate", "--jobs", 1
HANDOVER = "Tomas Ekwueme moved to R2/north after the ward round. Next dose at 14:00."


@pytest.fixture(autouse=True)
def _stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_key_gives_the_same_fakes(cli):
    assert cli("run", "notes", "-o", "again", *SURROGATES, "--key-file", "full.key").status == 0
    assert contents("again") == contents("finished")


def test_a_check_only_key_verifies_and_makes_no_fake(cli):
    check = "check", "finished", "--model", "none"
    assert cli(*check).status == 1
    assert cli(*check, "--manifest", "audit.json", "--key-file", "check-only.key").status == 0
    refused = cli("run", "notes/a.txt", *SURROGATES, "--key-file", "check-only.key")
    assert (refused.status, refused.stdout) == (2, "") and "check-only key" in refused.stderr
    assert cli("keygen", "again.key", "--check-only", "--key-file", "full.key").status == 0
    assert Path("again.key").read_text() == Path("check-only.key").read_text()


def test_a_half_done_folder_resumes_under_the_same_version(cli):
    """The record holds a digest of the version and the settings, so that two halves are never made differently.

    A new policy key must therefore stay out of that digest while it has its default. Under another version the
    record is still read, and the run is refused with the folder untouched.
    """
    result = cli("run", "notes", "-o", "half-done", *SURROGATES, "--key-file", "full.key", "--resume")
    if __version__ == "0.1.0":
        assert result.status == 0 and "1 kept from the earlier run" in result.stderr, result.stderr
        assert contents("half-done") == contents("finished")
    else:
        assert result.status == 2 and "different policy, list, model or release" in result.stderr
        assert contents("half-done") == contents(STORED / "half-done")


def test_the_stored_policy_uses_every_released_key():
    def keys(value, place):
        for table in value if isinstance(value, list) else [value]:
            for key, inner in table.items() if isinstance(table, dict) else ():
                yield place + key
                is_named = place + key in ("labels", "fields", "operators")
                yield from keys(list(inner.values()) if is_named else inner, f"{place}{key}.")

    facts = STORED.with_name("surface.txt").read_text().splitlines()
    released = {fact.split()[-1] for fact in facts if fact.startswith("policy: has ")}
    used = set(keys(tomllib.loads((STORED / "policy/policy.toml").read_text()), ""))
    assert {"version", "extends", *released} == used - {"operators.params.new_value"}


def test_a_policy_means_what_it_meant(cli, tmp_path, monkeypatch):
    monkeypatch.chdir("policy")

    def run(output):
        flags = "--policy", "policy.toml", "--key-file", "../full.key"
        result = cli("run", "input", "-o", output, *flags)
        assert result.status == 0, result.stderr
        assert list(contents(output)) == ["visit.dat"]
        return json.loads(Path(output, "visit.dat").read_text())

    noised = run("noised")["note"].split()
    assert len(noised) == 2 and set(noised) <= {"fever", "cough", "rash"}
    policy = tmp_path / "policy/policy.toml"
    policy.write_text(policy.read_text().partition("[noise]")[0])
    assert run("exact") == json.loads(Path("expected.jsonl").read_text())
    assert Path("run.vault").exists()


def test_a_model_folder_finds_its_own_label(cli):
    result = cli("run", "--model", "model", stdin=HANDOVER)
    assert result.stdout == "[PERSON_1] moved to [BED_1] after the ward round. Next dose at 14:00."


def test_a_lower_threshold_makes_a_model_find_more(cli):
    usual, low = (
        cli("detect", "--model", "model", *flags, stdin=HANDOVER) for flags in ([], ["--threshold", 0.001])
    )
    assert usual.status == low.status == 0
    assert len(low.stdout.splitlines()) > len(usual.stdout.splitlines()) == 2


@pytest.mark.parametrize("name", ["cda", "fhir"])
def test_a_vault_restores_a_health_record_that_was_read_as_plain_xml(cli, name):
    result = cli("restore", f"xml/{name}-tagged.xml", "--vault", "xml/vault", "--key-file", "full.key")
    assert (result.status, result.data) == (0, Path(f"xml/{name}.xml").read_bytes())

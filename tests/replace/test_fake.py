"""The table of actions, and the action that takes any provider of Faker."""

import os
import subprocess
from pathlib import Path

import pytest
from faker import Faker

from anonymizer import Anonymizer, AnonymizerError
from anonymizer.policy.actions import ACTIONS, MODES, Action
from anonymizer.replace.replacer import Mention

JOB = '[labels]\nPROFESSION = { action = "fake", provider = "job" }'
NOTE = "She is a plumber, and he is a teacher. The plumber left."


@pytest.fixture
def run(cli):
    cli("keygen", "key")

    def run(policy, *flags, stdin=NOTE):
        Path("policy.toml").write_text(policy)
        return cli(
            "run", "--model", "none", "--policy", "policy.toml", "--key-file", "key", *flags, stdin=stdin
        )

    return run


def test_every_action_answers_every_question():
    assert Action._field_defaults == {} and set(MODES) <= set(ACTIONS)
    for action in ACTIONS.values():
        assert callable(getattr(Mention, action.function))
        assert action.derived or not action.keyed


def test_hipaa_permits_these_actions_and_no_others():
    def is_permitted(name):
        try:
            Anonymizer("hipaa", models=["none"], actions={"ID": name.replace("fake", "fake:job")})
        except AnonymizerError as error:
            assert f"so {name} is refused" in str(error)
            return False
        return True

    assert set(filter(is_permitted, ACTIONS)) == {"tag", "mask", "redact", "keep", "year", "age_band", "zip3"}


def test_a_fake_follows_the_key_the_value_and_the_scope(fakes):
    def jobs(**settings):
        return fakes("PROFESSION", "Nurse", "NURSE", "Baker", "Pilot", action="fake:job", **settings)

    first = jobs()
    assert first[1] == first[0].upper() and len(set(first)) == 4
    assert first == jobs(subject="a") != jobs(key=1)
    assert jobs(scope="subject", subject="a") != jobs(scope="subject", subject="b")


@pytest.mark.parametrize("locale", ["en_US", "de_DE"])
def test_a_fake_comes_from_the_provider_in_the_locale(fake, locale):
    listed = Faker(locale).provider("faker.providers.job").jobs
    assert fake("PROFESSION", "Nurse", action="fake:job", locale=locale) in listed


def test_a_fake_is_one_line_and_never_the_original(fake):
    assert {fake("X", "AM", action="fake:am_pm", key=key) for key in range(8)} == {"PM"}
    assert "\n" not in fake("ADDRESS", "1 Alder Street", action="fake:address")


def test_another_process_gives_the_same_fakes(run, command):
    flags = "--model", "none", "--policy", "policy.toml", "--key-file", "key"
    here = run('locale = "it_IT"\n' + JOB.replace("job", "city")).stdout
    there = subprocess.check_output(
        [*command, "run", *flags], input=NOTE, text=True, env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert here == there and here.startswith("She is a ") and "plumber" not in here and "[" not in here


def test_a_field_has_its_own_provider(run):
    policy = '[fields]\nwork = { label = "X", action = "fake", provider = "am_pm" }\n' + JOB
    result = run(policy, "--format", "csv", stdin="work,total\nAM,12\nPM,7\n")
    assert result.stdout == "work,total\nPM,12\nAM,7\n"


def test_a_vault_restores_fakes_in_the_output_and_in_new_text(cli, run):
    output = run(JOB, "--vault", "v").stdout
    restore = "restore", "--vault", "v", "--key-file", "key"
    assert output != NOTE == cli(*restore, stdin=output).stdout
    job = output.removesuffix(" left.").rpartition(". The ")[2]
    assert cli(*restore, stdin=f"Ask the {job}!").stdout == "Ask the plumber!"


def test_an_operator_named_fake_keeps_working():
    tool = Anonymizer(models=["none"], actions={"EMAIL_ADDRESS": "fake"}, operators={"fake": str.upper})
    assert tool.anonymize("Write to jo@example.org").text == "Write to JO@EXAMPLE.ORG"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('action = "fake"', "fake and provider go together"),
        ('action = "mask", provider = "job"', "fake and provider go together"),
        ('action = "fake", provider = "jobb"', "did you mean job?"),
        ('action = "fake", provider = "seed_instance"', "unknown provider"),
        ('action = "fake", provider = "pyint"', "does not give text"),
        ('action = "fake", provider = "enum"', "does not give text"),
        ('action = "fake", provider = 3', "must be text"),
    ],
)
@pytest.mark.parametrize("table", ["labels", "fields"])
def test_a_bad_provider_is_refused_before_any_output(run, table, rule, message):
    result = run(f"[{table}]\nPROFESSION = {{ {rule} }}")
    assert (result.status, result.stdout) == (2, "") and message in result.stderr

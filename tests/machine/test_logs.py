import json

import pytest

LOG = """\
Jul  6 14:56:48 tern sshd[12]: Accepted publickey for grant from 10.2.3.4 port 22
Jul  6 14:56:49 tern Rose[13]: retry_count 10
Jul  6 14:56:50 tern sshd(pam_unix)[14]: failure; rhost=pc7.fernwick.io user=root
<34>1 2021-07-06T14:56:51Z tern su 77 - - ok
10.2.3.4 - hope [06/Jul/2021:14:56:52 -0700] "GET /a.gif HTTP/1.0" 200 2326
level=info user=hope client=10.2.3.4:5122 msg=ok
"""


@pytest.mark.parametrize("options", [(), ("--line-buffered",)])
def test_fields_go_on_every_line_and_programs_stay(run, options):
    assert run("auth.log.1", LOG, "--policy", "logs", *options).stdout.splitlines() == [
        "Jul  6 14:56:48 [ID_1] sshd[12]: Accepted publickey for [USERNAME_1] from [IP_ADDRESS_1] port 22",
        "Jul  6 14:56:49 [ID_1] Rose[13]: retry_count 10",
        "Jul  6 14:56:50 [ID_1] sshd(pam_unix)[14]: failure; rhost=[URL_1] user=root",
        "<34>1 2021-07-06T14:56:51Z [ID_1] su 77 - - ok",
        '[IP_ADDRESS_1] - [USERNAME_2] [06/Jul/2021:14:56:52 -0700] "GET /a.gif HTTP/1.0" 200 2326',
        "level=info user=[USERNAME_2] client=[IP_ADDRESS_1]:5122 msg=ok",
    ]


@pytest.mark.parametrize("mode", ["tag", "surrogate"])
def test_a_piped_log_keeps_its_lines(cli, mode):
    output = cli("run", "--model", "none", "--mode", mode, stdin=LOG).stdout
    assert output.count("\n") == LOG.count("\n")
    assert not any(word in output for word in ("tern", "grant", "hope", "Jul  6"))


def test_a_host_that_is_only_a_role_stays_with_the_times(run):
    line = "Jul  6 14:56:48 db-02 app[12]: ready\n"
    assert run("syslog", line, "--policy", "logs").stdout == line
    assert "db-02" not in run("syslog", line).stdout


@pytest.mark.parametrize("options", [(), ("--line-buffered",)])
def test_a_plain_line_does_not_end_a_json_log(run, options):
    record = '{"msg": "mail imke@fernwick.io"}\n'
    done = run("app.log", f"{record}[warn] cannot reach 10.2.3.4\n{record}", *options)
    first, stray, last = done.stdout.splitlines()
    assert json.loads(first) == json.loads(last) == {"msg": "mail [EMAIL_ADDRESS_1]"}
    assert stray == "[warn] cannot reach [IP_ADDRESS_1]"
    assert "plain text" in done.stderr


STAMPED = """\
03-17 16:13:38.811  1702 27365 I Window: retries = 7
081109 203615 148 INFO dfs.Node: ready
20171223-22:15:29:606|ready
2015-07-29 17:41:44,747 503-284-7716 called
"""


def test_a_stamp_loses_its_date_and_keeps_its_clock_and_process(run):
    assert run("app.log", STAMPED).stdout.splitlines() == [
        "[DATE_TIME_1] 16:13:38.811  1702 27365 I Window: retries = 7",
        "[DATE_TIME_2] 203615 148 INFO dfs.Node: ready",
        "[DATE_TIME_3]-22:15:29:606|ready",
        "[DATE_TIME_4] 17:41:44,747 [PHONE_NUMBER_1] called",
    ]
    kept = run("app.log", STAMPED, "--policy", "logs").stdout
    assert kept == STAMPED.replace("503-284-7716", "[PHONE_NUMBER_1]")


def test_shifted_days_keep_the_width_of_syslog(run):
    text = "".join(f"Jul {day:>2} 14:56:48 tern app[12]: ready\n" for day in range(1, 32))
    lines = run("syslog", text, "--mode", "surrogate").stdout.splitlines()
    assert {line[6:16] for line in lines} == {" 14:56:48 "}
    assert len({line[:6] for line in lines}) == 31


@pytest.mark.parametrize("lead", ["\x1b[32m", "web-1  | ", "\x1b[36mweb-1  | \x1b[0m"])
def test_fields_go_behind_a_colour_or_a_service(run, lead):
    output = run("app.log", "".join(lead + line for line in LOG.splitlines(True)), "--policy", "logs").stdout
    assert output.count(lead) == 6
    assert "tern" not in output and "hope" not in output

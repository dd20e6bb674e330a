import base64
import email
import email.policy
import mailbox
from email.message import EmailMessage

import pytest

HEAD = "From: a@example.org\nMIME-Version: 1.0\n"


def parse(data):
    return email.message_from_bytes(data, policy=email.policy.default)


def everything_in(data):
    """What the standard parser finds, decoded."""
    parts = list(parse(data).walk())
    headers = [f"{name}: {value}" for part in parts for name, value in part.items()]
    bodies = [part.get_payload(decode=True).decode("latin-1") for part in parts if not part.is_multipart()]
    return "\n".join(headers + bodies)


def message_with(*attachment, **details):
    message = EmailMessage()
    message["From"], message["Subject"] = "Maria Okafor <maria.okafor@example.org>", "Files"
    message.set_content("See the attachment.\n")
    message.add_attachment(*attachment, **details)
    return bytes(message)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_sample_is_clean_and_sound(rewrite, samples, assert_clean, line_end):
    output = rewrite("mail.eml", (samples / "refill.eml").read_bytes().replace(b"\n", line_end))
    message = parse(output)
    assert_clean(output)
    assert_clean(everything_in(output))
    assert output.count(b"\n") == output.count(line_end)
    assert not [defect for part in message.walk() for defect in part.defects]
    assert message["From"].addresses[0].display_name == "[PERSON_1]"
    assert "My inhaler runs out" in message.get_body(("plain",)).get_content()
    assert "<b>[PERSON_1]</b>" in message.get_body(("html",)).get_content()
    assert [part.get_filename() for part in message.iter_attachments()] == ["PERSON_1 diary.txt"]


@pytest.mark.parametrize(
    "header",
    [
        "Subject: =?utf-8?q?Maria_Oka?=\n =?utf-8?b?Zm9y?= and =?iso-8859-1?q?Zo=EB_Marchetti?= caf\xe9",
        'To: "Okafor, Maria" <m@example.org>, p@example.org (Peter Lindqvist), team: okafor@example.org;',
        "Cc: Okafor, Maria <m@example.org>, =?utf-8?q?Marchetti=2C_Zo=C3=AB?= <z@example.org>",
        "Received: from okafor-laptop ([203.0.113.7]) (Authenticated sender: mokafor)\n\tby mx; 3 Mar 2021 09:14 -0600",
        "Return-Path: <bounce-okafor=example.org@example.net>\nX-Originating-IP: [203.0.113.7]",
        "References: <1@okafor.example> <2@okafor.example>\nList-Id: Family <family.okafor.example>",
        "DKIM-Signature: v=1; d=okafor.example; bh=abc\nX-Tracking: TWFyaWEgT2thZm9yIHdhcyBoZXJlIHRvZGF5IHRvbw==",
        "X-Note: for Maria Okafor\nX-MRN: 4417023",
        'Content-Type: text/plain; charset=utf-8 (Maria Okafor); x-owner="Peter Lindqvist"',
    ],
)
def test_nothing_is_left_in_a_header(rewrite, assert_clean, header):
    output = rewrite("mail.eml", f"{HEAD}{header}\n\nHello\n")
    assert_clean(output)
    assert_clean(everything_in(output))
    assert b"TWFya" not in output
    assert parse(output).get_content() == "Hello\n"


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Transfer-Encoding: Quoted-Printable", b"Dear Maria Oka=\nf=6Fr"),
        (
            "Content-Type: text/plain; charset=utf-16\nContent-Transfer-Encoding: base64",
            base64.encodebytes("Dear Maria Okafor".encode("utf-16")),
        ),
        ("Content-Type: text/plain; charset=us-ascii", "Dear Zoë Marchetti".encode("cp1252")),
        ("Content-Type: text/plain; format=flowed; delsp=yes", b"Dear Maria Oka \nfor"),
        ("Content-Type: text/plain", b"> Dear Maria\n> Okafor"),
    ],
)
def test_bodies_are_decoded(rewrite, headers, body):
    output = rewrite("mail.eml", f"{HEAD}{headers}\n\n".encode() + body)
    assert parse(output).get_content().strip(
        "> \n"
    ) == "Dear [PERSON_1]" + "\n> [PERSON_1]" * body.startswith(b">")


def test_a_message_without_identifiers_keeps_its_bytes(rewrite):
    message = (
        b"Subject:  =?utf-8?q?caf=C3=A9?=\r\n\tat noon\r\nContent-Transfer-Encoding: base64\r\n\r\nSGk=\r\n"
    )
    assert rewrite("mail.eml", message) == message


@pytest.mark.parametrize("mode", ["tag", "surrogate", "mask", "redact"])
def test_threads_link_within_a_mailbox_and_across_files(rewrite, cli, samples, tmp_path, assert_clean, mode):
    cli("keygen", "key")
    options = "--key-file", "key", "--mode", mode
    single = parse(rewrite("mail.eml", (samples / "refill.eml").read_bytes(), *options))
    assert_clean(rewrite("mail.mbox", (samples / "thread.mbox").read_bytes(), *options))
    box = mailbox.mbox(tmp_path / "out.mbox")
    first, reply = box
    box.close()
    assert first["Message-ID"] == reply["In-Reply-To"] == reply["References"] == single["Message-ID"]
    assert reply["Message-ID"] != first["Message-ID"]
    assert len(single["From"].addresses) == 1


def test_ids_depend_on_the_key(rewrite):
    message = "Message-ID: <1@example.org>\n\nHi\n"
    assert rewrite("mail.eml", message) != rewrite("mail.eml", message)


def test_attachments_go_through_their_own_format(rewrite, samples, assert_clean):
    letter = (samples / "letter.docx").read_bytes()
    message = message_with(letter, "application", "octet-stream", filename="Zoë Marchetti.docx")
    (attachment,) = parse(rewrite("mail.eml", message)).iter_attachments()
    assert attachment.get_filename() == "PERSON_1.docx"
    assert attachment.get_content() == rewrite("letter.docx", letter)


def test_a_forwarded_message_is_read(rewrite, samples, assert_clean):
    output = rewrite("mail.eml", message_with(parse((samples / "refill.eml").read_bytes())))
    assert_clean(everything_in(output))
    assert "My inhaler" in everything_in(output)


def test_an_unscannable_attachment_is_removed_and_reported(rewrite, cli, detection, assert_clean):
    output = rewrite("mail.eml", message_with(b"\0\1Okafor", "audio", "mpeg", filename="Maria Okafor.mp3"))
    assert_clean(everything_in(output) + rewrite.stderr)
    assert "was removed" in everything_in(output)
    assert "attachment removed" in rewrite.stderr
    assert cli("check", "mail.eml", *detection).status == 2


def test_inline_files_stay_linked(rewrite, assert_clean):
    message = EmailMessage()
    message.set_content('<img src="cid:logo@okafor.example">', subtype="html")
    message.add_related(b"<svg/>", "image", "svg+xml", cid="<logo@okafor.example>")
    output = rewrite("mail.eml", bytes(message))
    page, picture = parse(output).iter_parts()
    assert_clean(everything_in(output))
    assert f"cid:{picture['Content-ID'][1:-1]}" in page.get_content()


def test_content_decides(rewrite, samples, assert_clean):
    for name in ("mail.txt", "mail.html", "mail"):
        assert_clean(everything_in(rewrite(name, (samples / "refill.eml").read_bytes())))
    assert rewrite("memo.txt", "From: Maria Okafor\nTo: all\n\nHi\n") == b"From: [PERSON_1]\nTo: all\n\nHi\n"


def test_refusals(refusal):
    assert "base64" in refusal("mail.eml", f"{HEAD}Content-Transfer-Encoding: base64\n\nTWFyaWEgT")
    assert "encrypted" in refusal("mail.eml", f"{HEAD}Content-Type: application/pkcs7-mime\n\nMIAG")
    assert "encrypted" in refusal("mail.eml", f"{HEAD}\n-----BEGIN PGP MESSAGE-----\nhQEM")
    assert "not a header" in refusal("mail.eml", f"{HEAD}oops\nContent-Transfer-Encoding: base64\n\nSGk=")
    assert "character set" in refusal("mail.eml", f"{HEAD}Content-Type: text/plain; charset=x-y\n\nHi")
    assert "limit" in refusal("mail.eml", "Content-Type: message/rfc822\n\n" * 40)


def test_a_damaged_message_can_be_skipped(cli, detection, samples, tmp_path):
    (tmp_path / "in.mbox").write_bytes(
        (samples / "thread.mbox").read_bytes().replace(b"multipart/mixed", b"multipart/encrypted", 1)
    )
    assert "message 1" in cli("run", "in.mbox", *detection).stderr
    result = cli("run", "in.mbox", "--on-error", "skip", *detection)
    assert (result.status, result.stdout.count("From MAILER-DAEMON")) == (2, 1)


ORIGINAL = b"Dear Maria Okafor, we tried 617-555-0142 twice. Your SSN on file is 536-22-8174. Please ring.\n"


@pytest.mark.parametrize("mark", ["", "> ", "\t"])
def test_base64_quoted_in_a_bounce_is_decoded(rewrite, assert_clean, mark):
    quoted = "".join(f"{mark}{line}\n" for line in base64.encodebytes(ORIGINAL).decode().split())
    output = rewrite("mail.eml", f"{HEAD}\nThe original:\n\n{quoted}\nSorry\n")
    _, block, ending = parse(output).get_content().split("\n\n")
    assert_clean(decoded := base64.b64decode(block))
    assert decoded.startswith(b"Dear [PERSON_1], we tried")
    assert (block.startswith(mark), ending) == (True, "Sorry\n")


def test_quoted_headers_and_printable_text_in_a_bounce_are_decoded(rewrite):
    original = (
        "Subject: =?utf-8?b?TWFyaWEgT2thZm9y?=\nContent-Transfer-Encoding: quoted-printable\n\n"
        "Zo=C3=AB Marchetti at the caf=C3=A9, 536-2=\n2-8174\n"
    )
    body = parse(rewrite("mail.eml", f"{HEAD}\nThe original:\n{original}")).get_content()
    assert "Subject: [PERSON_1]\n" in body
    assert body.endswith("[PERSON_2] at the caf=C3=A9, [US_SSN_1]=\n\n")


def test_a_damaged_enclosed_message_is_removed_and_reported(rewrite, assert_clean, cli, detection):
    enclosed = f"{HEAD}Content-Transfer-Encoding: base64\n\nTWFyaWEgT"
    parts = f"--b\n\nIt failed\n--b\nContent-Type: message/rfc822\n\n{enclosed}\n--b--\n"
    output = rewrite("mail.eml", f"{HEAD}Content-Type: multipart/report; boundary=b\n\n{parts}")
    assert_clean(output)
    assert b"It failed" in output
    assert "attachment removed: a base64 part" in rewrite.stderr
    assert cli("check", "mail.eml", *detection).status == 2


@pytest.mark.parametrize("kind", ["html", "xml"])
def test_an_attached_page_is_read_in_the_character_set_of_its_part(rewrite, kind):
    page = "<p>Zoë Marchetti called: été</p>".encode("cp850")
    message = message_with(page, "text", kind, filename=f"a.{kind}", params={"charset": "cp850"})
    (attachment,) = parse(rewrite("mail.eml", message)).iter_attachments()
    assert attachment.get_content().lstrip("\ufeff") == "<p>[PERSON_1] called: été</p>"


@pytest.mark.parametrize("label", ["windows-874", "x-sjis", "windows-31j", "x-mac-roman", "iso-8859-8-i"])
def test_other_names_of_character_sets(rewrite, label):
    output = rewrite("mail.eml", f"{HEAD}Content-Type: text/plain; charset={label}\n\nMaria Okafor\n")
    assert output.endswith(b"\n\n[PERSON_1]\n")


def test_spam_verdicts_and_times_in_seconds_go(rewrite):
    output = rewrite("mail.eml", f"{HEAD}X-Spam-Report: to mokafor\nX-Timestamp: 1709660419\n\nHello\n")
    assert (parse(output)["X-Spam-Report"], parse(output)["X-Timestamp"]) == (None, "[DATE_TIME_1]")


def test_a_message_in_a_mailbox_starts_where_a_header_follows(rewrite, tmp_path):
    entry = "From a@example.org Tue, 05 Mar 2024 11:40:19 -0600\nSubject: Hours\n\n%s\n\n"
    rewrite("in.mbox", entry % "Note\n\nFrom noon to 12:30 2024 prices hold\nas agreed" + entry % "Bye")
    first, second = (message.get_payload() for message in mailbox.mbox(tmp_path / "out.mbox"))
    assert "From noon to 12:30 2024 prices hold" in first
    assert second == "Bye\n"


def test_what_only_looks_encoded_is_read_as_it_stands(rewrite):
    body = "Content-Transfer-Encoding: quoted-printable\nmrn=4417023 and =?charset?Q?text?=\n%sThanks\n"
    full_line = base64.encodebytes(b"n" * 57).decode()
    output = parse(rewrite("mail.eml", f"{HEAD}\nSee:\n{body % full_line}")).get_content()
    assert output == "See:\n" + body.replace("4417023", "[MEDICAL_RECORD_1]") % full_line


MIXED = f"{HEAD}Content-Type: multipart/mixed; boundary=b\n\n"


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ("--b\n\nHi\n--b\n\nAsk Maria Okafor", ["Hi", "Ask [PERSON_1]"]),
        ("--b\nContent-Transfer-Encoding: base64\n\nQXNrIE1hcmlhIE9rYWZvcg==\n", ["Ask [PERSON_1]"]),
        ("--b\nContent-Type: multipart/mixed; boundary=c\n\n--c\n\nMaria Okafor\n--b--\n", ["[PERSON_1]"]),
    ],
)
def test_a_missing_closing_boundary_is_added(rewrite, body, texts):
    parts = list(email.message_from_bytes(rewrite("mail.eml", MIXED + body)).walk())
    assert [p.get_payload(decode=True).decode() for p in parts if not p.is_multipart()] == texts
    assert not any(part.defects for part in parts)
    assert "lacks its closing boundary" in rewrite.stderr


def test_parts_that_their_boundary_does_not_mark_are_still_decoded(rewrite):
    part = "Content-Transfer-Encoding: base64\n\nQXNrIE1hcmlhIE9rYWZvcg==\n"
    for body in f"--other\n{part}", f"--b\n\nHi\n--b--\n--b\n{part}":
        assert base64.b64encode(b"Ask [PERSON_1]") in rewrite("mail.eml", MIXED + body)


def test_a_part_without_a_blank_line_and_one_cut_short(rewrite):
    body = (
        "--b\nContent-Type: text/plain\nAsk Maria Okafor\n--b\nContent-Transfer-Encoding: base64\n\nTWFyaWEgT"
    )
    output = rewrite("mail.eml", MIXED + body)
    assert b"Ask [PERSON_1]" in output and b"TWFya" not in output
    assert "attachment removed" in rewrite.stderr


def test_headers_lose_the_logins_that_they_hold(cli):
    headers = "X-FileName: qbrandt.nsf\nX-Folder: \\qbrandt\\Inbox\nX-Authenticated-User: qbrandt\nX-User-Agent: mutt\n"
    result = cli("run", "--format", "eml", "--model", "none", stdin=f"Subject: list\n{headers}\nSee below.\n")
    assert headers.replace("qbrandt", "[USERNAME_1]") in result.stdout

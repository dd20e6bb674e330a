"""Messages and mailboxes."""

from anonymizer.formats.common.description import Format
from anonymizer.formats.common.openings import MAIL, MAILBOX

FORMATS = [
    Format("mbox", "mail.mailbox", (".mbox", ".mbx"), looks_like=MAILBOX, saved_as_text=True),
    Format("eml", "mail.mailbox", (".eml", ".mht", ".mhtml"), looks_like=MAIL, saved_as_text=True),
]

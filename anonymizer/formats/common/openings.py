"""How mail and web pages begin, which other formats must tell from their own."""

_HEADER = r"[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+"
# Headers that a mail program writes, and that a typed memo with "From:" and "To:" lacks.
_MAIL_HEADER = r"(?i:mime-version:|content-transfer-encoding:|message-id:\s*<|received:\s*(?:from|by) )"
MAIL = rf"\s*+(?:{_HEADER})*?{_MAIL_HEADER}"
MAILBOX = rf"\s*+From \S[^\n]* \d\d?:\d\d[^\n]*+\n{_HEADER}"
PAGE = r"(?is)\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--(?:(?!-->).)*+-->\s*+)*+<(?:!doctype\s+html|html[\s>])"

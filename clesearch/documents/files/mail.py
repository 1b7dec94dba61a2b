"""E-mail: the subject and the body, without attachments."""

from email import message_from_bytes, policy

from selectolax.lexbor import LexborHTMLParser

from clesearch.documents.files.outcome import Cause, Extract, SkipError
from clesearch.documents.files.plain import decoded
from clesearch.documents.files.web import visible_text


def read_mail(data: bytes, encoding: str) -> Extract:
    mail = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if not mail.keys():
        raise SkipError(Cause.BROKEN)
    if mail.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise SkipError(Cause.ENCRYPTED)
    text = ""
    for kind in ("plain", "html"):
        body = mail.get_body((kind,))
        if body is None or text:
            continue
        payload = body.get_payload(decode=True)
        if body.get_content_charset() is None and isinstance(payload, bytes):
            text = decoded(payload, encoding).strip()
        else:
            text = body.get_content().replace("\r\n", "\n").strip()
        if kind == "html":
            text = visible_text(LexborHTMLParser(text))
    subject = str(mail["subject"] or "")
    sent = mail["date"] and mail["date"].datetime
    return Extract(text or subject, subject, sent.isoformat() if sent else "")

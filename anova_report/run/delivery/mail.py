"""A notice as a mail, and the way to the mail server."""

import mimetypes
import smtplib
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from anova_report.explain.sections.provenance import now
from anova_report.render.outline import harmless
from anova_report.render.prose import untied
from anova_report.run.delivery import sending
from anova_report.run.delivery.notices import Notice
from anova_report.run.delivery.sending import NotSentError
from anova_report.run.delivery.settings import Mail

Refusals = Mapping[str, tuple[int, bytes]]

# Not every server takes eight bits.
_POLICY = SMTP.clone(cte_type="7bit")
_OFFICE = "application/vnd.openxmlformats-officedocument"
# Python knows these only from the system's own table, which a small container lacks.
_MEDIA_TYPES = {
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "pptx": f"{_OFFICE}.presentationml.presentation",
    "md": "text/markdown",
}


def compose(mail: Mail, notice: Notice, files: Mapping[str, bytes], identity: str) -> bytes:
    assert notice.letter is not None
    message = EmailMessage(_POLICY)
    message["Subject"] = _header(notice.subject)
    message["From"] = mail.sender
    message["To"] = list(mail.readers(notice.group).values())
    message["Date"] = format_datetime(now())
    message["Message-ID"] = f"<{identity}@{mail.sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"  # RFC 3834: no out-of-office replies.
    message.set_content(notice.letter.text)
    page = EmailMessage(_POLICY)
    page.set_content(notice.letter.html, subtype="html")
    for name, picture in notice.letter.pictures.items():
        kind = name.partition("@")[0].rpartition(".")[2]
        page.add_related(picture, "image", kind, cid=f"<{name}>", disposition="inline")
    message.make_alternative()
    message.attach(page)
    for name, content in files.items():
        media_type = (
            _MEDIA_TYPES.get(name.rpartition(".")[2].lower()) or mimetypes.guess_type(name)[0]
        )
        kind, subtype = (media_type or "application/octet-stream").split("/")
        params = {"charset": "utf-8"} if kind == "text" else {}
        message.add_attachment(content, kind, subtype, filename=_header(name), params=params)
    return message.as_bytes()


def send(mail: Mail, message: bytes, addresses: Sequence[str]) -> Refusals:
    """Gives the addresses that the server refused. It has taken the message for all the others."""
    with connection(mail) as server:
        try:
            return server.sendmail(mail.sender.addr_spec, addresses, message)
        except smtplib.SMTPRecipientsRefused as error:
            # A server that shuts down midway has not heard the later addresses.
            last = list(error.recipients.values())[-1]
            return dict.fromkeys(addresses, last) | error.recipients


def refusal(mail: Mail, refused: Refusals) -> NotSentError:
    replies = "; ".join(f"{address} ({_reply(mail, *refused[address])})" for address in refused)
    passing = any(code < 500 for code, _ in refused.values())
    return NotSentError(f"{_name(mail)} refused {replies}.", passing=passing, general=False)


@contextmanager
def connection(mail: Mail) -> Iterator[smtplib.SMTP]:
    """Logged in, if the job has a login, and only ever over TLS with a verified certificate."""
    with _explained(mail):
        # Without this context, smtplib would accept any certificate.
        context = ssl.create_default_context()
        server = (
            smtplib.SMTP_SSL(mail.host, mail.port, timeout=sending.TIMEOUT, context=context)
            if mail.scheme == "smtps"
            else smtplib.SMTP(mail.host, mail.port, timeout=sending.TIMEOUT)
        )
        try:
            if mail.scheme == "smtp+starttls":
                server.starttls(context=context)
            server.ehlo_or_helo_if_needed()
            if mail.user:
                server.login(mail.user, mail.password)
            yield server
            with suppress(OSError):  # The message is taken, whatever becomes of the goodbye.
                server.quit()
        finally:
            server.close()


@contextmanager
def _explained(mail: Mail) -> Iterator[None]:
    name = _name(mail)
    try:
        yield
    except smtplib.SMTPAuthenticationError as error:
        reason = f"{name} refused the login ({error.smtp_code}). Check the user and the password."
        raise NotSentError(reason, passing=error.smtp_code < 500) from None
    except smtplib.SMTPResponseException as error:
        code = error.smtp_code
        # One report may be too large (552) where the next is not.
        general = code < 500 or not (code == 552 or isinstance(error, smtplib.SMTPDataError))
        reason = f"{name} answered {_reply(mail, code, error.smtp_error)}."
        raise NotSentError(reason, passing=code < 500, general=general) from None
    except smtplib.SMTPServerDisconnected as error:
        raise sending.unreachable(name, error.__context__) from None
    except smtplib.SMTPException as error:  # Such as a server that offers no STARTTLS.
        raise NotSentError(f"{name} cannot be used: {error}", passing=False) from None
    except OSError as error:
        raise sending.unreachable(name, error) from None


def _name(mail: Mail) -> str:
    return f"The mail server {mail.host}:{mail.port}"


def _reply(mail: Mail, code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    words = words.replace(mail.password, "***") if mail.password else words
    return f"{code} {' '.join(words.split()).rstrip('.')}"


def _header(text: str) -> str:
    """On one line. The library would decode "=?...?=", which can hold a line break."""
    return harmless(" ".join(untied(text).split())).replace("=?", "=\u2060?")

"""A job's [mail] and [webhook]. No refusal here quotes an address that may hold a secret."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import SplitResult, unquote, urlsplit

from anova_report.errors import InputError
from anova_report.options import chosen, coerce, require_known
from anova_report.run.jobs.data_address import expand_variables

if TYPE_CHECKING:
    from email.headerregistry import Address

EVERY_GROUP = "*"
ROWS = "rows"

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`|~-]+"
_ADDRESS = rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*"
_MAILBOX = re.compile(rf'{_ADDRESS}|(?:"[^"]*" *|[^"<>@,;:]*)<{_ADDRESS}>')
_TEAMS_HOSTS = (".logic.azure.com", ".powerplatform.com", ".webhook.office.com")


class Urgency(IntEnum):
    """As a value of `when`, the least that is worth a message."""

    ALWAYS = 0
    CHANGE = 1
    FAILURE = 2


@dataclass(frozen=True, kw_only=True)
class Mail:
    """`to` is by group. `attach` holds suffixes, and ROWS if the file of rows is named."""

    scheme: str
    host: str
    port: int
    user: str = field(repr=False)
    password: str = field(repr=False)
    sender: "Address"
    to: Mapping[str, tuple["Address", ...]]
    attach: frozenset[str]
    when: Urgency

    @classmethod
    def from_table(
        cls, given: object, output: Sequence[str], by: str | None, rows: str | None = None
    ) -> Self:
        table = _table("mail", given, ("server", "from", "to"), ("attach", "when"))
        server = _server(table["server"])
        if isinstance(table["to"], dict) and not by:
            raise InputError('"mail.to" lists readers by group, which needs "by".')
        to = table["to"] if isinstance(table["to"], dict) else {EVERY_GROUP: table["to"]}
        readers = {group: coerce("mail.to", to[group], tuple[str, ...]) for group in to}
        if not any(readers.values()):
            raise InputError('"mail.to" names nobody. Give it an address, or remove [mail].')
        return cls(
            scheme=server.scheme,
            host=str(server.hostname),
            port=server.port or _PORTS[server.scheme],
            user=unquote(server.username or ""),
            password=unquote(server.password or ""),
            sender=_mailbox("mail.from", coerce("mail.from", table["from"], str)),
            to={group: tuple(_mailbox("mail.to", each) for each in readers[group]) for group in to},
            attach=_attached(table.get("attach", True), output, rows),
            when=_urgency("mail.when", table),
        )

    def readers(self, group: str | None) -> dict[str, "Address"]:
        """By address, so that someone who is listed twice gets one message."""
        named = (*self.to.get(group or EVERY_GROUP, ()), *self.to.get(EVERY_GROUP, ()))
        return {each.addr_spec.lower(): each for each in named}

    def require_readers(self, groups: Sequence[str]) -> None:
        """A new or mistyped group must not go unread with nobody the wiser."""
        if EVERY_GROUP not in self.to and (lost := [g for g in groups if g not in self.to]):
            names = ", ".join(f'"{group}"' for group in lost)
            raise InputError(
                f"[mail.to] has no line for {names}. Add one, with [] to send it to nobody."
            )


@dataclass(frozen=True, kw_only=True)
class Webhook:
    url: str = field(repr=False)
    format: str
    when: Urgency

    @classmethod
    def from_table(cls, given: object) -> Self:
        table = _table("webhook", given, ("url",), ("format", "when"))
        url = _url("webhook.url", table["url"])
        local = url and url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
        if not url or url.username or not (url.scheme == "https" or local):
            raise InputError(
                '"webhook.url" must be an https:// address, with no login in it. Keep it in the '
                'environment, and write url = "${WEBHOOK_URL}".'
            )
        usual = "teams" if str(url.hostname).endswith(_TEAMS_HOSTS) else "slack"
        kind = coerce("webhook.format", table.get("format", usual), str)
        kind = chosen("webhook.format", kind, ("slack", "teams"))
        return cls(url=url.geturl(), format=kind, when=_urgency("webhook.when", table))


def _table(name: str, table: object, needed: Sequence[str], others: Sequence[str]) -> Any:
    if not isinstance(table, dict):
        raise InputError(f'"{name}" takes a table, under the heading [{name}].')
    require_known("key", table, (*needed, *others), f" under [{name}]")
    for key in (key for key in needed if key not in table):
        raise InputError(f'[{name}] has no "{key}". It needs {", ".join(needed)}.')
    return table


def _url(key: str, given: object) -> SplitResult | None:
    text = expand_variables(given, key).strip() if isinstance(given, str) else ""
    try:
        url = urlsplit(text)
        return url if re.fullmatch("[!-~]+", text) and url.hostname and url.port != 0 else None
    except ValueError:
        return None


def _server(given: object) -> SplitResult:
    url = _url("mail.server", given)
    if not url or url.scheme not in _PORTS or url.path.strip("/") or url.query or url.fragment:
        raise InputError(
            '"mail.server" starts with smtp://, smtp+starttls:// or smtps://, and is like '
            '"smtps://reports:${SMTP_PASSWORD}@mail.example.com:465".'
        )
    if url.username is not None and url.scheme == "smtp":
        raise InputError(
            '"mail.server" has a login, which smtp:// would send in the clear. '
            "Use smtp+starttls:// or smtps://."
        )
    if not unquote(url.netloc).isascii():
        raise InputError('The login in "mail.server" can have only ASCII characters.')
    return url


def _mailbox(key: str, given: str) -> "Address":
    from email.headerregistry import Address  # Slow to import, and most jobs send no mail.
    from email.utils import parseaddr

    text = expand_variables(given, key).strip()
    if not (text.isprintable() and _MAILBOX.fullmatch(text)) or "=?" in text:
        raise InputError(
            f'"{key}" takes one address in each pair of quotes, like "ann@example.com" or '
            f'"Ann Lee <ann@example.com>", not {given!r}. To send each group to its own readers, '
            "list them under [mail.to]."
        )
    name, address = parseaddr(text)
    return Address(name, addr_spec=address)


def _attached(given: object, output: Sequence[str], rows: str | None) -> frozenset[str]:
    written = {PurePath(path).suffix.lower() for path in output}
    if isinstance(given, bool):
        return frozenset(written - {".json"} if given else ())
    names = coerce("mail.attach", given, tuple[str, ...])
    suffixes = frozenset(
        ROWS
        if rows and name in (ROWS, rows, PurePath(rows).name)
        else f".{name.rpartition('.')[2].lower()}"
        for name in names
    )
    for suffix in sorted(suffixes - written - {ROWS}):
        raise InputError(f'"mail.attach" asks for {suffix}, but no output has that suffix.')
    return suffixes


def _urgency(key: str, table: Mapping[str, object]) -> Urgency:
    choices = tuple(each.name.lower() for each in Urgency)
    return Urgency[chosen(key, coerce(key, table.get("when", "always"), str), choices).upper()]

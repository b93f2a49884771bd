"""A run's notices as one post, in the form that Slack or Teams documents."""

import html
import json
import ssl
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from anova_report.explain.templating.sentences import Sentences
from anova_report.render.outline import harmless
from anova_report.render.prose import untied
from anova_report.run.delivery import sending
from anova_report.run.delivery.notices import Notice
from anova_report.run.delivery.sending import NotSentError
from anova_report.run.delivery.settings import Urgency, Webhook

_NAME = "The webhook"
# Slack advises 4,000 characters at most. Teams takes 28 KB, which this many reports cannot fill.
_MOST_CHARACTERS, _MOST_REPORTS = 3_500, 20

_Passage = Sequence[str]  # A heading, and its paragraphs.


def payload(webhook: Webhook, notices: Sequence[Notice], say: Sentences) -> bytes:
    passages = _passages(notices, say)
    body = _teams(passages) if webhook.format == "teams" else _slack(passages)
    return json.dumps(body, ensure_ascii=False).encode()


def post(webhook: Webhook, body: bytes) -> None:
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "anova-report"}
    try:
        opener = request.build_opener(_NoRedirects)
        opener.open(request.Request(webhook.url, body, headers), timeout=sending.TIMEOUT).close()
    except HTTPError as error:
        error.close()
        passing = error.code == 429 or error.code >= 500
        raise NotSentError(f"{_NAME} answered with status {error.code}.", passing=passing) from None
    except URLError as error:
        raise sending.unreachable(_NAME, error.reason) from None
    except (OSError, HTTPException):
        # urllib lets these through only after the request has gone, so another try might repeat it.
        reason = f"{_NAME} gave no answer, and may or may not have the message."
        raise NotSentError(reason, passing=False) from None


def try_connection(webhook: Webhook) -> None:
    """Any request might post something, so this stops once the certificate is verified."""
    url = urlsplit(webhook.url)
    proxy = None if request.proxy_bypass(url.netloc) else request.getproxies().get(url.scheme)
    first = urlsplit(f"//{proxy.split('://')[-1]}").netloc.rpartition("@")[2] if proxy else None
    # A proxy may want a login of its own, so then only the way to it is tried.
    connection = (
        HTTPSConnection(url.netloc, timeout=sending.TIMEOUT, context=ssl.create_default_context())
        if url.scheme == "https" and not first
        else HTTPConnection(first or url.netloc, timeout=sending.TIMEOUT)
    )
    try:
        with closing(connection):
            connection.connect()
    except OSError as error:
        raise sending.unreachable(_NAME, error) from None


class _NoRedirects(request.HTTPRedirectHandler):
    """urllib would follow one with a GET, and so report success for a post that never arrived."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _passages(notices: Sequence[Notice], say: Sentences) -> list[_Passage]:
    """The most urgent first: in full if all fit, or else as many of their answers as do."""
    ranked = sorted(notices, key=lambda notice: -notice.urgency)
    passages = [[notice.subject, *notice.lines] for notice in ranked]
    if _length(passages) > _MOST_CHARACTERS and len(passages) > 1:
        passages = [
            passage if notice.urgency is Urgency.FAILURE else passage[:2]
            for passage, notice in zip(passages, ranked, strict=True)
        ]
    passages = [[_plain(line) for line in passage] for passage in passages[:_MOST_REPORTS]]
    while _length(passages) > _MOST_CHARACTERS:
        (passages if len(passages) > 1 else passages[0]).pop()
    if left_out := len(notices) - len(passages):
        passages.append([say.messages.more(reports=left_out)])
    return list(passages)


def _plain(line: str) -> str:
    line = harmless(untied(line))
    return line if len(line) < 1_000 else f"{line[:1_000]}…"


def _length(passages: Sequence[_Passage]) -> int:
    return sum(len(line) + 2 for passage in passages for line in passage)


def _slack(passages: Sequence[_Passage]) -> dict[str, object]:
    # With &, < and > escaped, no name can make a link or a mention such as <!channel>.
    text = "\n\n".join("\n".join(passage) for passage in passages)
    return {"text": html.escape(text, quote=False), "mrkdwn": False}


def _teams(passages: Sequence[_Passage]) -> dict[str, object]:
    # A TextBlock would read Markdown into the words, and a TextRun does not.
    body = [
        {
            "type": "RichTextBlock",
            "separator": not place,
            "inlines": [
                {"type": "TextRun", "text": line, "weight": "default" if place else "bolder"}
            ],
        }
        for passage in passages
        for place, line in enumerate(passage)
    ]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": body,
    }
    kind = "application/vnd.microsoft.card.adaptive"
    attachment = {"contentType": kind, "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}

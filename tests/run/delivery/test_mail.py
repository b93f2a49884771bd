import re
from pathlib import Path

import lxml.html
import pytest
from PIL import Image

from anova_report import Report, analyze
from anova_report.explain.document import Paragraph
from anova_report.run.delivery import mail as mailing
from tests.run.delivery.servers import HOST, PASSWORD, USER, MailServer

# aiosmtpd warns of its own attribute, and does not count a port that is TLS from the start as TLS.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Session.login_data is deprecated", "ignore:Requiring AUTH while not requiring TLS"
)

ONE = ('title = "Sales"', 'output = "out/all.json"')
GROUPS = ('title = "{group}"', 'by = "site"', 'output = "out/{group}.json"')
MONTH = 'where = "month == {period}"'
ANN = 'to = "ann@example.com"'


@pytest.fixture(autouse=True)
def quick_figures(request, monkeypatch):
    """Only the first test looks at the picture."""
    if "page_one" not in request.node.name:
        from anova_report.render.figures.export import Image
        from anova_report.render.prepared import PreparedReport

        monkeypatch.setattr(PreparedReport, "image", lambda *_: Image(b"picture", 6, 3))


def words(text):
    return " ".join(text.split())


def test_page_one_is_the_body_and_the_reports_are_attached(command, job, mail, mailbox):
    Image.new("RGB", (8, 4)).save("logo.png")
    lines = ['title = "Größe <b>"', 'output = ["a.xlsx", "a.json"]', 'logo = "logo.png"']
    mailbox.on_message = lambda: saved.extend(Path().glob("a.*"))
    saved = []
    ended = command("run", job(*lines, mail, 'to = ["Zoë Lee <zoe@example.com>"]'))
    ((readers, message),) = mailbox.received
    assert (ended.status, ended.out, ended.err, len(saved)) == (0, "", "", 2)
    assert (readers, message["To"]) == (["zoe@example.com"], "Zoë Lee <zoe@example.com>")
    assert message["Subject"] == "Größe <b>"
    attached = {each.get_filename(): each.get_content() for each in message.iter_attachments()}
    assert attached == {"a.xlsx": Path("a.xlsx").read_bytes()}

    page = lxml.html.fromstring(message.get_body(["html"]).get_content())
    pictures = {
        f"cid:{part['Content-ID'][1:-1]}": part.get_content()[:4]
        for part in message.get_body(["related"]).iter_attachments()
    }
    assert [pictures[address] for address in page.xpath("//img/@src")] == [b"\x89PNG"] * 2
    assert page.findtext(".//h1") == "Größe <b>"
    first, *later = Report(analyze("sales.csv", "units ~ price")).document.sections
    said = {words(b.text) for b in first.blocks if isinstance(b, Paragraph)}
    unsaid = {words(b.text) for s in later for b in s.blocks if isinstance(b, Paragraph)} - said
    for body in (page.text_content(), message.get_body(["plain"]).get_content()):
        body = words(re.sub("(?m)^! ", "", body))
        assert {text for text in said | unsaid if text in body} == said


def test_each_group_goes_to_its_own_readers(command, job, mail, mailbox):
    to = ['north = ["n@x.org", "BOSS@x.org"]', 'south = "s@x.org"', '"*" = "boss@x.org"']
    file = job(*GROUPS, mail, 'attach = "json"', "[mail.to]", *to, 'isle = "i@x.org"')
    assert command("run", file).status == 0
    for _, message in mailbox.received[:3]:
        (file,) = message.iter_attachments()
        assert file.get_content() == Path(f"out/{message['Subject']}.json").read_bytes()
    assert mailbox.take() == [
        *(("boss@x.org", site) for site in ("north", "south", "west")),
        ("i@x.org", "No report: isle"),
        ("n@x.org", "north"),
        ("s@x.org", "south"),
    ]


def test_a_group_without_readers_is_a_failure(command, job, mail, mailbox):
    file = job(*GROUPS, mail, "[mail.to]", 'north = "n@x.org"', "south = []")
    for more in (["--check"], []):
        ended = command("run", file, *more)
        assert ended.status == 1
        assert 'no line for "west".' in ended.err
    assert mailbox.take() == [("n@x.org", "north")]


@pytest.mark.parametrize(
    "name",
    ["a\r\nBcc: eve@x.org", "=?utf-8?q?a=0D=0ABcc:_eve@x.org?=", "a\u2028\x85Bcc: eve@x.org"],
)
def test_a_name_cannot_add_a_header_or_a_reader(command, job, sales, mail, mailbox, name):
    sales[:30].assign(site=name).to_csv("sales.csv", index=False)
    assert command("run", job(*GROUPS, mail, ANN)).status == 0
    ((readers, message),) = mailbox.received
    assert (readers, message["Bcc"]) == (["ann@example.com"], None)
    assert "eve@x.org" in message["Subject"]
    assert not re.search("[\r\n]", message["Subject"])


def test_a_rerun_sends_only_what_is_missing(command, job, sales, mail, mailbox, monkeypatch):
    file, tries = job(*GROUPS, MONTH, mail, ANN), []
    words = ("run", file, "--period", "2026-10")
    send = mailing.send

    def send_then_stop(*given):
        if tries.append(given) or len(tries) == 2:
            mailbox.stop()
        return send(*given)

    monkeypatch.setattr(mailing, "send", send_then_stop)
    ended = command(*words)
    assert (ended.status, len(tries), len(list(Path("out").glob("*.json")))) == (1, 1 + 3, 4)
    assert re.findall(r'"(\w+)": Not sent. .* cannot be reached', ended.err) == ["south", "west"]
    mailbox.start()
    sales[:-30].to_csv("sales.csv", index=False)  # Another month's rows are not this one's data.
    assert [command(*words).status for _ in range(2)] == [0, 0]
    identities = {message["Message-ID"] for _, message in mailbox.received}
    sent = [("ann@example.com", f"{site}, 2026-10") for site in ("north", "south", "west")]
    assert mailbox.take() == sent

    assert command(*words, "--resend").status == 0
    assert identities.isdisjoint(message["Message-ID"] for _, message in mailbox.received)
    assert mailbox.take() == sent
    sales.loc[0, "units"] += 1
    sales.to_csv("sales.csv", index=False)
    assert command(*words).status == 0
    assert mailbox.take() == sent[:1]


def test_a_refused_reader_does_not_cost_the_others_a_second_copy(command, job, mail, mailbox):
    mailbox.replies = {"busy@x.org": ["451 Later"], "new@x.org": ["550 Unknown"] * 2}
    file = job(*ONE, mail, 'to = ["ann@x.org", "busy@x.org", "new@x.org"]')
    ended = command("run", file)
    assert ended.status == 1
    assert "refused new@x.org (550 Unknown)." in ended.err
    assert mailbox.take() == [("ann@x.org", "Sales"), ("busy@x.org", "Sales")]
    assert command("run", file).status == 0
    assert mailbox.take() == [("new@x.org", "Sales")]


def test_when_says_what_is_worth_a_message(command, job, sales, mail, mailbox, hook):
    lines = [*ONE, 'compare = "out/all.json"', "[checks]", "min_rows = 200"]
    file = job(*lines, mail, ANN, "[webhook]", 'url = "${HOOK}"', 'when = "change"')
    moved = sales.assign(units=sales.units + 50)
    regrouped = moved.assign(price=moved.site)
    years = {
        "Sales, 2021": (sales, 0),
        "Sales, 2022": (sales[3:], 0),
        "Changed: Sales, 2023": (moved, 0),
        "Check failed: Sales, 2024": (moved[:150], 3),
        "Not compared: Sales, 2025": (regrouped, 0),
        "No report: Sales, 2026": (moved[["site"]], 2),
    }
    for subject, (rows, status) in years.items():
        rows.to_csv("sales.csv", index=False)
        assert command("run", file, "--period", subject[-4:]).status == status
    assert command("run", file, "--period", "2026").status == 2  # The same failure is no news.
    assert [message["Subject"] for _, message in mailbox.received] == list(years)
    assert [post["text"].splitlines()[0] for post in hook.posts] == list(years)[2:]
    assert 'no column "price"' in mailbox.received[-1][1].get_body(["plain"]).get_content()


def test_a_failure_tells_a_groups_readers_nothing_of_another(command, job, sales, mail, mailbox):
    to = ['north = "n@x.org"', 'south = "s@x.org"', '"*" = "boss@x.org"']
    file = job(*GROUPS, mail, 'when = "failure"', "[mail.to]", *to)
    sales.assign(price=sales.price.mask(sales.site == "south")).to_csv("sales.csv", index=False)
    assert command("run", file).status == 1
    assert mailbox.take() == [("boss@x.org", "No report: south"), ("s@x.org", "No report: south")]
    sales.rename(columns={"price": "Quillfeather"}).to_csv("sales.csv", index=False)
    assert command("run", file).status == 2
    told = {
        tuple(to): "Quillfeather" in each.get_body().get_content() for to, each in mailbox.received
    }
    assert told == {("boss@x.org",): True, ("n@x.org",): False, ("s@x.org",): False}


@pytest.mark.parametrize(
    "line", ['logo = "gone.png"', 'template = "gone"', 'output = "job.toml/a.md"']
)
def test_a_failure_of_the_style_or_the_disk_is_still_told(command, job, mail, mailbox, line):
    assert command("run", job(line, mail, ANN)).status == 2
    assert mailbox.take() == [("ann@example.com", "No report: job")]


def test_a_template_folder_rewords_the_subject(command, job, mail, mailbox):
    Path("house/text").mkdir(parents=True)
    Path("house/text/messages.jinja").write_text(
        "{% macro subject(title) %} Bericht: {{ title }} {% endmacro %}"
    )
    assert command("run", job(*ONE, 'template = "house"', mail, ANN)).status == 0
    assert mailbox.take() == [("ann@example.com", "Bericht: Sales")]


@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
@pytest.mark.parametrize(
    ("certificate", "password", "said"),
    [
        ({}, PASSWORD, None),
        ({}, "wr0ng-secret", "refused the login"),
        ({"trusted": False}, PASSWORD, "certificate"),
        ({"name": "mail.example.com"}, PASSWORD, "certificate"),
    ],
)
def test_a_login_goes_only_to_a_verified_server(
    command, job, certified, monkeypatch, scheme, certificate, password, said
):
    context = certified(**certificate)
    tls = {"ssl_context": context, "auth_require_tls": False}
    monkeypatch.setenv("SECRET", password)
    with MailServer(
        auth_required=True, **(tls if scheme == "smtps" else {"tls_context": context})
    ) as server:
        address = f'server = "{scheme}://{USER}:${{SECRET}}@{HOST}:{server.port}"'
        file = job(*ONE, "[mail]", address, 'from = "r@example.com"', ANN)
        checked = command("run", file, "--check")
        assert (server.received, Path("out").exists()) == ([], False)
        ended = command("run", file)
    assert (checked.status, ended.status, len(server.received)) == (
        (1, 1, 0) if said else (0, 0, 1)
    )
    assert bool(server.logins) == (said != "certificate")
    assert (said or "") in ended.err
    assert (said or "ready") in checked.err
    assert password[:4] not in checked.err + ended.err


def test_a_server_without_starttls_gets_no_password(command, job):
    with MailServer(auth_require_tls=False) as server:
        address = f'server = "smtp+starttls://me:hunter2@{HOST}:{server.port}"'
        ended = command("run", job(*ONE, "[mail]", address, 'from = "r@example.com"', ANN))
    assert (ended.status, server.logins, server.received) == (1, [], [])
    assert "STARTTLS" in ended.err


def test_slides_have_their_media_type_on_a_system_that_lists_none(
    command, job, mail, mailbox, monkeypatch
):
    monkeypatch.setattr("anova_report.render.formats.render", lambda _, paths, __: {paths[0]: b""})
    monkeypatch.setattr(mailing.mimetypes, "guess_type", lambda name: (None, None))
    assert command("run", job('output = "a.pptx"', mail, 'to = "a@x.org"')).status == 0
    (deck,) = mailbox.received[0][1].iter_attachments()
    assert deck.get_content_type().endswith("presentationml.presentation")


@pytest.mark.parametrize(
    ("attach", "sent"),
    [
        ("true", ["a.xlsx"]),
        ('"xlsx"', ["a.xlsx"]),
        ('"rows"', ["r.xlsx"]),
        ('"r.xlsx"', ["r.xlsx"]),
    ],
)
def test_the_rows_are_attached_only_by_name(command, job, mail, mailbox, attach, sent):
    file = job('output = "a.xlsx"', 'rows = "out/r.xlsx"', mail, ANN, f"attach = {attach}")
    assert (command("run", file).status, Path("out/r.xlsx").exists()) == (0, True)
    ((_, message),) = mailbox.received
    assert [each.get_filename() for each in message.iter_attachments()] == sent


def test_the_analysts_own_list_is_in_the_body(command, job, mail, mailbox):
    Path("a.md").write_text("- See [*us*](https://example.com) <b>")
    assert command("run", job(*ONE, 'text.findings = "a.md"', mail, ANN)).status == 0
    ((_, message),) = mailbox.received
    page = lxml.html.fromstring(message.get_body(["html"]).get_content())
    assert (page.xpath("//li//a/em/text()"), page.xpath("normalize-space(//li)")) == (
        ["us"],
        "See us <b>",
    )
    assert "• See us (https://example.com) <b>" in words(message.get_body(["plain"]).get_content())

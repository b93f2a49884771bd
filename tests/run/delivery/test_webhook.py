import json
from pathlib import Path

import pytest

from anova_report.explain.templating.sentences import load_sentences
from anova_report.run.delivery.notices import Notice
from anova_report.run.delivery.settings import Urgency, Webhook
from anova_report.run.delivery.webhook import payload
from tests.run.delivery.servers import HOST, free_port, webhook_server

GROUPS = ('title = "In {group}"', 'by = "site"', 'output = "out/{group}.json"')
HOOK = ("[webhook]", 'url = "${HOOK}"')


def headings(post):
    return [passage.splitlines()[0] for passage in post["text"].split("\n\n")]


def test_a_run_is_one_post_and_a_rerun_adds_only_what_is_new(command, job, sales, hook):
    file = job(*GROUPS, *HOOK)
    sales.assign(price=sales.price.mask(sales.site == "west")).to_csv("sales.csv", index=False)
    assert command("run", file).status == 1
    sales.to_csv("sales.csv", index=False)
    assert [command("run", file).status for _ in range(2)] == [0, 0]
    first, second = map(headings, hook.posts)
    assert (first, second) == (["No report: In west", "In north", "In south"], ["In west"])
    assert "price" in hook.posts[1]["text"].lower()
    saved = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"T0pSecret" not in saved


@pytest.mark.parametrize("formula", ["units ~ price", "cbind(promotion, units) ~ price"])
@pytest.mark.parametrize("factor", [-1, 100])
def test_a_correction_that_changes_only_an_effect_is_sent(
    command, job, sales, hook, formula, factor
):
    file = job('output = "a.json"', *HOOK, formula=formula)
    for rows in (sales, sales[::-1], sales.assign(price=factor * sales.price)):
        rows.to_csv("sales.csv", index=False)
        assert command("run", file).status == 0
    assert len(hook.posts) == 2


def test_names_stay_text_in_both_formats(command, job, hook):
    title = "<!channel> & [a](b)"
    for kind in ("slack", "teams"):
        file = job(f'title = "{title}"', *HOOK, f'format = "{kind}"')
        assert command("run", file, "--resend").status == 0
    slack, teams = hook.posts
    assert (headings(slack), slack["mrkdwn"]) == (["&lt;!channel&gt; &amp; [a](b)"], False)
    (attachment,) = teams["attachments"]
    assert (teams["type"], attachment["content"]["type"]) == ("message", "AdaptiveCard")
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    runs = [run for block in attachment["content"]["body"] for run in block["inlines"]]
    assert (runs[0]["text"], {run["type"] for run in runs}) == (title, {"TextRun"})


@pytest.mark.parametrize(("count", "line"), [(1, "東" * 9_000), (500, "a"), (500, "東" * 300)])
def test_a_post_keeps_within_the_limits_and_counts_what_it_leaves_out(count, line):
    notices = [Notice("g", Urgency.ALWAYS, "", "Title", (line,) * 9)] * count
    slack, teams = (
        payload(Webhook(url="", format=kind, when=Urgency.ALWAYS), notices, load_sentences(None))
        for kind in ("slack", "teams")
    )
    text = json.loads(slack)["text"]
    assert len(text) < 4_000
    assert len(teams) < 28_000
    assert count == 1 or f" {count - text.count('Title')} more groups" in text


@pytest.mark.parametrize(
    ("statuses", "requests", "status"),
    [([429, 503], 3, 0), ([500] * 3, 3, 1), ([404], 1, 1), ([302], 1, 1), ([None], 1, 1)],
)
def test_only_a_passing_failure_is_tried_again(command, job, hook, statuses, requests, status):
    hook.statuses, file = list(statuses), job('output = "a.json"', *HOOK)
    ended = command("run", file, "--log-format", "json")
    assert (ended.status, hook.requests, Path("a.json").exists()) == (status, requests, True)
    assert json.loads(ended.err.splitlines()[-1])["status"] == ["done", "failed"][status]
    assert "T0pSecret" not in ended.err
    assert (command("run", file).status, len(hook.posts)) == (0, 1)


@pytest.mark.parametrize("trusted", [True, False])
def test_the_certificate_is_verified_and_a_check_posts_nothing(
    command, job, certified, monkeypatch, trusted
):
    with webhook_server(certified(trusted=trusted)) as server:
        monkeypatch.setenv("HOOK", server.url)
        checked = command("run", job(*HOOK), "--check")
        assert server.requests == 0
        ended = command("run", job(*HOOK))
    assert (checked.status, ended.status, server.requests) == ((0, 0, 1) if trusted else (1, 1, 0))
    assert ("certificate" in ended.err) != trusted


def test_a_dead_webhook_is_not_named_and_does_not_stop_the_mail(command, job, mail, mailbox):
    url = f'url = "http://{HOST}:{free_port()}/T0pSecret"'
    file = job('output = "a.json"', "[webhook]", url, mail, 'to = "a@x.org"')
    for more in (["--check"], []):
        ended = command("run", file, *more)
        assert ended.status == 1
        assert "The webhook cannot be reached: Connection refused." in ended.err
        assert HOST not in ended.err
    assert len(mailbox.received) == 1

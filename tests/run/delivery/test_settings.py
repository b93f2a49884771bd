import re
from pathlib import Path

import pytest
import tomli_w

from anova_report.errors import InputError
from anova_report.run.jobs import jobfile

MAIL = {"server": "smtps://me:hunter2@127.0.0.1:1", "from": "r@x.org", "to": "a@x.org"}


def load(job, **tables):
    return jobfile.load(Path(job('output = "a.json"', tomli_w.dumps(tables))))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"server": "smtp://me:hunter2@127.0.0.1"}, "in the clear"),
        ({"server": "smtps://me:hunter2/x@127.0.0.1"}, "is like"),
        ({"server": "me:hunter2@127.0.0.1"}, "is like"),
        ({"server": ["smtps://me:hunter2@127.0.0.1"]}, "is like"),
        ({"server": "smtps://me:hunter2%C3%A9@127.0.0.1"}, "only ASCII"),
        ({"server": "smtps://me:${NOT_SET}@127.0.0.1"}, "NOT_SET, which is not set"),
        ({"password": "hunter2"}, 'Unknown key "password"'),
        ({"to": "a@x.org, b@x.org"}, "one address"),
        ({"to": "a@x.org\nBcc: b@x.org"}, "one address"),
        ({"to": "{group}@x.org"}, "[mail.to]"),
        ({"to": []}, "names nobody"),
        ({"to": {"north": "a@x.org"}}, 'needs "by"'),
        ({"attach": ["pdf"]}, "no output has that suffix"),
        ({"when": "changed"}, 'Did you mean "change"?'),
    ],
)
def test_a_mistake_under_mail_is_refused_without_the_password(job, change, said):
    with pytest.raises(InputError, match=re.escape(said)) as refusal:
        load(job, mail=MAIL | change)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["http://hooks.invalid/hunter2", "hunter2", "https://[hunter2", "https://h/ hunter2", 5]
)
def test_a_bad_webhook_is_refused_without_its_address(job, url):
    with pytest.raises(InputError, match="must be an https") as refusal:
        load(job, webhook={"url": url})
    assert "hunter2" not in str(refusal.value)


def test_a_job_shows_no_secret_and_is_not_saved_over(job):
    loaded = load(job, mail=MAIL, webhook={"url": "https://a.logic.azure.com/hunter2"})
    assert (loaded.webhook.format, loaded.mail.password) == ("teams", "hunter2")
    assert "hunter2" not in repr(loaded)
    Path("job.toml").write_text(tomli_w.dumps({"data": "sales.csv", "mail": MAIL}))
    with pytest.raises(InputError, match="would lose"):
        jobfile.require_replaceable(Path("job.toml"))


def test_the_manuals_job_is_sound(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs/delivery.md").read_text(encoding="utf-8")
    (tmp_path / "job.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.setenv("SMTP_PASSWORD", "a/b")
    monkeypatch.setenv("WEBHOOK_URL", "https://hooks.invalid/a")
    job = jobfile.load(tmp_path / "job.toml", "2026-11")
    assert (job.mail.port, job.mail.password, job.mail.attach) == (587, "a/b", {".pdf"})
    assert str(job.index_path) == "s3://reports/sales/2026-11/index.html"
    assert str(job.home / "a") == "s3://reports/sales/a"

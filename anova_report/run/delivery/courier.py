"""Gathers a run's notices while its files are saved, and sends them once they all are."""

import pickle
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from anova_report.errors import AnovaReportError, InputError
from anova_report.explain.templating.sentences import load_sentences
from anova_report.run.delivery import mail, notices, webhook
from anova_report.run.delivery.notices import Notice
from anova_report.run.delivery.receipts import Receipts
from anova_report.run.delivery.sending import NotSentError, persist
from anova_report.run.delivery.settings import EVERY_GROUP, ROWS, Mail, Urgency, Webhook
from anova_report.run.ending import Ending, Status
from anova_report.run.jobs.data_address import hide_passwords
from anova_report.run.jobs.job import Job
from anova_report.run.one_report import Made
from anova_report.run.run_lock import turn_at

_Parcel = tuple[Notice, Mapping[str, bytes]]


class Courier:
    """Parcels wait in `spool`, a temporary file, so that memory does not grow with the groups."""

    def __init__(self, job: Job, spool: IO[bytes], resend: bool) -> None:
        self._job = job
        self._spool = spool
        self._resend = resend
        self.receipts = Receipts(job, afresh=resend)
        self._groups: list[str] = []
        self._for_webhook: list[Notice] = []
        self._parcels = 0

    def take(self, made: Made) -> None:
        """A report that has been saved, or a group that has none."""
        ending, attach = made.ending, self._job.mail.attach if self._job.mail else ()
        if not made.notice and ending.status is Status.DONE:
            return  # Too small for a private report, which is no failure.
        if ending.group is not None:
            self._groups.append(ending.group)
        if made.notice:
            paths = [path for path in ending.paths if path.suffix.lower() in attach]
            paths += [ending.rows_file] if ending.rows_file and ROWS in attach else []
            self._keep(made.notice, {path.name: bytes(made.files[path]) for path in paths})
        else:
            self._keep(self._failure(ending.group, self._reason(ending)), {})

    def take_failure(self, ending: Ending) -> None:
        """The whole run's. Its reason may quote any group's rows, so a group's readers get none."""
        self._keep(self._failure(None, self._reason(ending)), {})
        self._tell_the_rest(None)

    def take_absences(self) -> None:
        """Readers who expect a group's report hear that the data had too little for one."""
        self._tell_the_rest(load_sentences(self._job.filled_options().template).messages.no_rows())

    def deliver(self) -> Iterator[Ending]:
        """Gives an ending for whatever could not be sent."""
        with ExitStack() as stack:
            # Where no lock can be made no report was saved either, and that is still to be told.
            with suppress(AnovaReportError):
                stack.enter_context(turn_at(self.receipts.folder))
            if self._job.mail:
                yield from self._mail_all(self._job.mail)
            if self._job.webhook:
                try:
                    self._post(self._job.webhook)
                except NotSentError as error:
                    yield _not_sent(error)

    def _tell_the_rest(self, reason: str | None) -> None:
        for group in self._job.mail.to if self._job.mail else ():
            if group != EVERY_GROUP and group not in self._groups:
                self._pack(replace(self._failure(group, reason), own_readers_only=True), {})

    def _keep(self, notice: Notice, files: Mapping[str, bytes]) -> None:
        self._pack(notice, files)
        if self._job.webhook and notice.urgency >= self._job.webhook.when:
            self._for_webhook.append(replace(notice, letter=None))

    def _pack(self, notice: Notice, files: Mapping[str, bytes]) -> None:
        if self._job.mail and notice.urgency >= self._job.mail.when:
            pickle.dump((notice, files), self._spool)
            self._parcels += 1

    def _reason(self, ending: Ending) -> str | None:
        reason = ending.reason_for_readers(self._job.options.private)
        return reason and hide_passwords(reason)

    def _failure(self, group: str | None, reason: str | None) -> Notice:
        job = self._job
        options = job.filled_options(job.group_title(group))
        name = Path(job.file or "").stem
        tell = partial(notices.of_failure, name, reason, job.by, group, mailed=bool(job.mail))
        try:
            return tell(options)
        except InputError:  # The house style may be the very thing that failed.
            plain = {"template": None, "logo": None, "accent": type(options).accent}
            return tell(options.updated(plain))

    def _mail_all(self, settings: Mail) -> Iterator[Ending]:
        self._spool.seek(0)
        stopped: NotSentError | None = None
        for _ in range(self._parcels):
            notice, files = pickle.load(self._spool)
            readers = settings.readers(notice.group)
            if notice.own_readers_only:
                readers = {
                    key: readers[key] for key in readers if key not in settings.readers(None)
                }
            if not (owed := self.receipts.owed(notice, readers)):
                continue
            try:
                if stopped:  # A dead server is not waited for again with each group.
                    raise stopped
                self._mail(settings, (notice, files), [readers[key].addr_spec for key in owed])
            except NotSentError as error:
                stopped = error if error.general else None
                yield _not_sent(error, notice.group)
        try:
            settings.require_readers(self._groups)
        except InputError as error:
            yield _not_sent(error)

    def _mail(self, settings: Mail, parcel: _Parcel, addresses: Sequence[str]) -> None:
        notice, files = parcel
        # Many mailboxes drop a message that they know, which suits a retry but not a resend.
        identity = secrets.token_hex(16) if self._resend else self.receipts.identity(notice)
        message, waiting = mail.compose(settings, notice, files, identity), list(addresses)

        def attempt() -> None:
            refused = mail.send(settings, message, waiting)
            self.receipts.note(notice, [each.lower() for each in waiting if each not in refused])
            waiting[:] = refused
            if refused:
                raise mail.refusal(settings, refused)

        persist(attempt)

    def _post(self, settings: Webhook) -> None:
        owed = [each for each in self._for_webhook if self.receipts.owed(each, [settings.url])]
        if not owed:
            return
        # Only the words for "more" are needed, and a failure may be that of the template folder.
        reported = any(each.urgency is not Urgency.FAILURE for each in owed)
        say = load_sentences(self._job.filled_options().template if reported else None)
        body = webhook.payload(settings, owed, say)

        def attempt() -> None:
            webhook.post(settings, body)
            for notice in owed:
                self.receipts.note(notice, [settings.url])

        persist(attempt)


def rehearse(job: Job, groups: Sequence[str]) -> Iterator[Ending]:
    """Try each connection once, and send nothing."""

    def log_in(settings: Mail) -> None:
        with mail.connection(settings):
            settings.require_readers(groups)

    trials: list[Callable[[], None]] = [Receipts(job, afresh=False).require_writable]
    trials += [partial(log_in, job.mail)] if job.mail else []
    trials += [partial(webhook.try_connection, job.webhook)] if job.webhook else []
    for trial in trials:
        try:
            trial()
        except AnovaReportError as error:
            yield Ending(status=Status.FAILED, error=str(error))


def _not_sent(error: Exception, group: str | None = None) -> Ending:
    reason = f"Not sent. {error} Run the job again to send what is missing."
    return Ending(status=Status.FAILED, group=group, error=reason)

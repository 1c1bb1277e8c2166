"""Where a run stands: which jobs wait, run, are done or have failed."""

import logging
import threading
from dataclasses import dataclass, field

from groundmt.pipeline.bridge.job_news import News, NewsReader
from groundmt.pipeline.bridge.outline import RunOutline

_SECONDS_FOR_A_PACE = 3


@dataclass
class RunningJob:
    """A job that has been started, and what it has said of itself."""

    label: str
    news: NewsReader
    seconds: float = 0.0
    busy_seconds: float = 0.0
    """The seconds that went into compiling or downloading."""
    task: str = ""
    busy_with: str = ""
    share: float | None = None
    error: str = ""
    _first: tuple[float, float] | None = None
    """The seconds of work and the share from which its pace is measured."""
    _last: tuple[float, float] = (0.0, 0.0)

    @property
    def status(self) -> str:
        """What it is doing now."""
        return self.busy_with or self.task[:1].lower() + self.task[1:]

    @property
    def working_seconds(self) -> float:
        """The job's time so far, without compiling and downloading."""
        return self.seconds - self.busy_seconds

    @property
    def seconds_left(self) -> float | None:
        """The time left at the job's own pace, once it has run for long enough to have one."""
        (began, first), (latest, share) = self._first or self._last, self._last
        if latest - began < _SECONDS_FOR_A_PACE or share <= first:
            return None
        pace = (latest - began) / (share - first)
        return max(0.0, pace * (1 - share) - (self.working_seconds - latest))

    def pass_time(self, seconds: float) -> None:
        """Count the time since the last look."""
        self.seconds += seconds
        if self.busy_with:
            self.busy_seconds += seconds

    def hear(self, news: News) -> None:
        """Take in one of its log records."""
        if news.busy is not None:
            self.busy_with = news.text if news.busy else ""
        elif news.share is not None:
            # A tuning that takes a further round would move its bar back. A new task starts at 0.
            self.task, self.share = news.text, news.share and max(news.share, self.share or 0)
            self._last = self.working_seconds, news.share
            if not self._first or news.share == 0:
                self._first = self._last
        elif news.level >= logging.ERROR:
            self.error = news.text


@dataclass
class RunState:
    """All that the display knows. The logger changes it, and the views read it."""

    outline: RunOutline | None = None
    seconds: float = 0.0
    started: dict[int, RunningJob] = field(default_factory=dict)
    running: set[int] = field(default_factory=set)
    done: set[int] = field(default_factory=set)
    failed: set[int] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    """Warnings and the like, in the order in which they came."""
    errors: list[str] = field(default_factory=list)
    """Snakemake's own error messages."""
    answer: list[str] = field(default_factory=list)
    """What else Snakemake has said before planning. For --list-changes, say, that is all."""
    is_interrupted: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    # Known only at the end.
    status: int | str = 1
    printed: bytes = b""
    """What the jobs wrote to standard output."""
    last_words: str = ""
    """The end of what they wrote to standard error."""

    @property
    def tally(self) -> str:
        """How many jobs are done, of all."""
        return f"{len(self.done)} of {len(self.outline.pending if self.outline else [])} jobs"

    def start(self, id: int) -> None:
        """Note that a job has started, perhaps after a failed attempt."""
        if self.outline and (job := self.outline.jobs.get(id)):
            news = self.started[id].news if id in self.started else NewsReader(job.log)
            self.started[id] = RunningJob(self.outline.label(job), news)
            self.running.add(id)
            self.failed.discard(id)

    def end(self, id: int, has_failed: bool = False, reason: str = "") -> None:
        """Note that a job has ended, or has been passed over. A cluster may give a `reason`."""
        if id in self.running:
            job = self.started[id]
            self._listen(job)
            job.error = job.error or reason
            self.running.remove(id)
        if self.outline and id in self.outline.jobs:
            (self.failed if has_failed else self.done).add(id)

    def pass_time(self, seconds: float) -> None:
        """Count the time since the last look, and hear the running jobs."""
        self.seconds += seconds
        for id in self.running:
            self.started[id].pass_time(seconds)
            self._listen(self.started[id])

    def notify(self, text: str) -> None:
        """Keep something for the user to read, unless it has been said before."""
        if text not in self.notices:
            self.notices.append(text)

    def _listen(self, job: RunningJob) -> None:
        for news in job.news.fresh():
            job.hear(news)
            if news.level == logging.WARNING:
                self.notify(f"Warning: {news.text}")

"""Two ways to show a run as it goes: redrawn in a terminal, and as a few lines in a pipe."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from groundmt.cli.terminal.state import RunningJob, RunState

_LONG_JOB = 20
"""A job gets lines of its own once it has run for this many seconds."""
_LABEL_WIDTH, _BAR_WIDTH = 40, 14


class RunView:
    """What both views print for good: the notices, and the end of each long or failed job."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._notices_shown = 0
        self._ends_shown: set[tuple[int, bool]] = set()

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Hold the screen for as long as the run lasts."""
        yield

    def update(self, run: RunState) -> None:
        """Show what is new."""
        for notice in run.notices[self._notices_shown :]:
            self._say(notice, "yellow")
        self._notices_shown = len(run.notices)
        for id in sorted(run.started.keys() - run.running):
            job, has_failed = run.started[id], id in run.failed
            if (id, has_failed) in self._ends_shown or run.is_interrupted:
                continue
            self._ends_shown.add((id, has_failed))
            if has_failed and run.running:
                self._say(f"{job.label} has failed. The jobs that are running go on.", "red")
            elif not has_failed and job.seconds >= _LONG_JOB:
                self._say(f"{job.label}: done in {on_a_clock(job.seconds)}", "dim")

    def _say(self, line: str, style: str = "") -> None:
        self._console.print(Text(line, style), soft_wrap=True)


class LinesView(RunView):
    """For a pipe or a file: a line for each tenth of a long job."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._said: dict[int, set[int | str]] = {}

    def update(self, run: RunState) -> None:
        super().update(run)
        for id in sorted(run.running):
            job = run.started[id]
            tenth = min(9, int(10 * (job.share or 0)))
            said, step = self._said.setdefault(id, set()), job.busy_with or tenth
            if job.seconds >= _LONG_JOB and step not in said:
                said.add(step)
                percent = f"{job.share:.0%}" if job.share and not job.busy_with else ""
                doing = ", ".join(filter(None, [percent, job.status, _time_left(job)])) or "running"
                self._say(f"{job.label}: {doing} ({run.tally})")


class LiveView(RunView):
    """For a terminal: a bar for the run, and one for each running job."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        planning = Text("Planning the run", "dim")
        self._live = Live(
            planning, console=console, transient=True, auto_refresh=False, redirect_stdout=False
        )

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Take the bars away at the end."""
        with self._live:
            yield

    def update(self, run: RunState) -> None:
        super().update(run)
        if not (run.outline and run.outline.pending):
            self._live.refresh()
            return
        label = Column(width=min(_LABEL_WIDTH, self._console.width // 3), no_wrap=True)
        rest = Column(width=_BAR_WIDTH), Column(ratio=1, no_wrap=True)
        bars = Table.grid(label, *rest, padding=(0, 1), expand=True)
        bars.width = self._console.width - 3  # The terminal's echo of Ctrl-C must fit on the line.
        whole = ProgressBar(len(run.outline.pending), len(run.done), complete_style="green")
        status = "stopping" if run.is_interrupted else f"{on_a_clock(run.seconds)} gone"
        bars.add_row(Text(run.tally, "bold"), whole, Text(status, "bold"))
        for id in sorted(run.running):
            bars.add_row(*_row(run.started[id]))
        errors = dict.fromkeys(run.started[id].error for id in sorted(run.failed))
        self._live.update(Group(bars, *(Text(error, "red") for error in errors)), refresh=True)


def _row(job: RunningJob) -> tuple[RenderableType, ...]:
    is_measured = job.share is not None and not job.busy_with
    bar = ProgressBar(
        1, job.share or 0, pulse=not is_measured, complete_style="cyan", pulse_style="cyan"
    )
    status = ", ".join(filter(None, [job.status, _time_left(job)]))
    return Text(job.label), bar, Text(status, "yellow" if job.busy_with else "")


def _time_left(job: RunningJob) -> str:
    left = job.seconds_left
    return "" if left is None or job.busy_with else f"{on_a_clock(left)} left"


def on_a_clock(seconds: float) -> str:
    """A time as in 2:05 or 1:02:05."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"

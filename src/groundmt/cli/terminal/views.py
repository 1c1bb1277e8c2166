"""Two ways to show a run as it goes: redrawn in a terminal, and as a few lines in a pipe."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from groundmt.cli.terminal.state import RunningJob, RunState
from groundmt.cli.terminal.time_left import TimeLeft, on_a_clock, roughly

_LONG_JOB = 20
"""A job gets lines of its own once it has run for this many seconds."""
_LABEL_WIDTH, _BAR_WIDTH = 40, 14


class RunView:
    """What both views print for good: the notices, and the end of each long or failed job."""

    def __init__(self, console: Console) -> None:
        self._console, self._time_left = console, TimeLeft()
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

    def _outlook(self, run: RunState) -> str:
        left = self._time_left.seconds(run)
        return "time left not known yet" if left is None else f"{roughly(left)} left"

    def _say(self, line: str, style: str = "") -> None:
        self._console.print(Text(line, style), soft_wrap=True)


class LinesView(RunView):
    """For a pipe or a file: a line for each tenth of a long job."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._said: dict[int, set[int | str]] = {}
        self._has_begun = False

    def update(self, run: RunState) -> None:
        """Also say how long the run will be, as soon as that is known."""
        super().update(run)
        if not self._has_begun and run.running and self._time_left.seconds(run) is not None:
            self._has_begun = True
            self._say(f"{run.tally} done, {self._outlook(run)}")
        for id in sorted(run.running):
            job = run.started[id]
            tenth = min(9, int(10 * (job.share or 0)))
            said, step = self._said.setdefault(id, set()), job.busy_with or tenth
            if job.seconds >= _LONG_JOB and step not in said:
                said.add(step)
                percent = f"{job.share:.0%}" if job.share and not job.busy_with else ""
                doing = ", ".join(filter(None, [percent, job.status])) or "running"
                self._say(f"{job.label}: {doing} ({run.tally}, {self._outlook(run)})")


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
        """Also redraw the bars."""
        super().update(run)
        if not (run.outline and run.outline.pending):
            self._live.refresh()
            return
        label = Column(width=min(_LABEL_WIDTH, self._console.width // 3), no_wrap=True)
        rest = Column(width=_BAR_WIDTH), Column(ratio=1, no_wrap=True)
        bars = Table.grid(label, *rest, padding=(0, 1), expand=True)
        bars.width = self._console.width - 3  # The terminal's echo of Ctrl-C must fit on the line.
        outlook = f"{self._outlook(run)}, {on_a_clock(run.seconds)} gone"
        whole = ProgressBar(len(run.outline.pending), len(run.done), complete_style="green")
        status = "stopping" if run.is_interrupted else outlook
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
    return Text(job.label), bar, Text(job.status, "yellow" if job.busy_with else "")

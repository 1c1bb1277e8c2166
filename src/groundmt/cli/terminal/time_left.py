"""How much longer a run will take: the guesses of `planning/costs/`, corrected as it goes."""

from collections import defaultdict

from groundmt.cli.terminal.outline import RunOutline
from groundmt.cli.terminal.state import RunState
from groundmt.planning.costs.durations import Durations

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_COMPILED_BY = 0.3
"""A job that has done this share of its work has nothing left to compile."""


class TimeLeft:
    """The estimate for one run. The guesses need the sets' sizes, and so wait for their pairs."""

    def __init__(self) -> None:
        self._guesses: dict[int, float] = {}
        self._compiling: dict[int, float] = {}

    def seconds(self, run: RunState) -> float | None:
        """The wall time from now on, or None if it cannot be told yet."""
        if not (outline := run.outline):
            return None
        waiting = [id for id in outline.pending if id not in run.done]
        if not waiting:
            return 0.0
        if not self._guesses:
            if any(outline.is_early_pairing(outline.jobs[id]) for id in waiting):
                return None
            self._guess(outline, waiting)
        corrections = self._corrections(outline, run)
        left = {id: self._of_job(id, run, corrections[outline.jobs[id].rule]) for id in waiting}
        return wall_seconds(outline, left)

    def _guess(self, outline: RunOutline, waiting: list[int]) -> None:
        durations, jobs = Durations(outline.plan, outline.pairs(), outline.folder), outline.jobs
        for id in waiting:
            self._guesses[id] = durations.seconds(
                jobs[id].rule, jobs[id].wildcards, jobs[id].threads
            )
        firsts = {jobs[id].rule: id for id in reversed(waiting)}
        self._compiling = {id: durations.compiling(rule) for rule, id in firsts.items()}

    def _corrections(self, outline: RunOutline, run: RunState) -> dict[str, float]:
        """For each rule, the time that its jobs have turned out to take over their guesses."""
        taken, guessed = defaultdict[str, float](float), defaultdict[str, float](float)
        for id, job in run.started.items():
            left = 0.0 if id in run.done else job.seconds_left
            if id in self._guesses and left is not None:
                taken[outline.jobs[id].rule] += job.working_seconds + left
                guessed[outline.jobs[id].rule] += self._guesses[id]
        rules = {job.rule for job in outline.jobs.values()}
        return {rule: taken[rule] / guessed[rule] if guessed[rule] else 1.0 for rule in rules}

    def _of_job(self, id: int, run: RunState, correction: float) -> float:
        guess, compiling = correction * self._guesses[id], self._compiling.get(id, 0.0)
        if id not in run.running:
            return guess + compiling
        job = run.started[id]
        left = job.seconds_left
        if left is None:  # A job that has outlived its guess is not about to end.
            left = max(guess - job.working_seconds, job.working_seconds / 4)
        is_compiled = (job.share or 0) > _COMPILED_BY
        return left + (0.0 if is_compiled else max(0.0, compiling - job.busy_seconds))


def wall_seconds(outline: RunOutline, left: dict[int, float]) -> float:
    """The longer of all work shared among the cores, and the longest chain of jobs."""
    ends: dict[int, float] = {}
    for id, seconds in left.items():
        ends[id] = seconds + max(
            (ends.get(other, 0) for other in outline.jobs[id].after), default=0
        )
    work = sum(seconds * outline.jobs[id].threads for id, seconds in left.items())
    return max([work / outline.cores, *ends.values()])


def roughly(seconds: float) -> str:
    """A guessed time, with no more digits than it deserves."""
    if seconds < _MINUTE:
        return "under a minute"
    if seconds < 1.5 * _MINUTE:
        return "about a minute"
    if seconds < 1.5 * _HOUR:
        minutes = seconds / _MINUTE
        return f"about {round(minutes) if minutes < 20 else 5 * round(minutes / 5)} minutes"
    unit, name = (_HOUR, "hours") if seconds < 2 * _DAY else (_DAY, "days")
    return f"about {seconds / unit:.{int(seconds < 5 * unit)}f} {name}"


def on_a_clock(seconds: float) -> str:
    """A measured time, as in 2:05 or 1:02:05."""
    hours, rest = divmod(round(seconds), _HOUR)
    minutes, rest = divmod(rest, _MINUTE)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"

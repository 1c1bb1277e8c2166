"""What a table shows, in words: which system is best, by how much, and how sure that is."""

from collections.abc import Iterator
from math import isnan
from statistics import fmean

from groundmt.evaluation.metrics import metric_named
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.stored_table import Finding, Group
from groundmt.reporting.table_scores import SetScores, statistics_of
from groundmt.scoring.settings import SIGNIFICANT
from groundmt.scoring.significance import RESAMPLES, Difference


def findings_of(layout: TableLayout, sets: list[SetScores]) -> Iterator[Finding]:
    """A finding for each group of systems that can be compared."""
    for scores in sets:
        for source in dict.fromkeys(row.source for row in layout.rows):
            rows = [r for r in layout.rows if r.source == source and scores.runs[r.system]]
            ranking = " ".join(_ranking(layout, rows, scores))
            points = list(filter(None, [ranking, *_picture_use(layout, rows, scores)]))
            if scores.split == layout.val:
                points += uses_of_val(rows, layout.val)
            if points:
                yield Finding(Group(scores.pair, scores.split, source), points)


def uses_of_val(rows: list[TableRow], val: str) -> Iterator[str]:
    """The warning for systems that are scored on the set that shaped them."""
    uses = dict.fromkeys(row.use_of_val for row in rows if row.use_of_val)
    for use in uses:
        names = ", ".join(row.system for row in rows if row.use_of_val == use)
        yield f"For {names}, the {use} on {val} itself, which flatters scores and tests there."


def _ranking(layout: TableLayout, rows: list[TableRow], scores: SetScores) -> Iterator[str]:
    name = "bleu" if "bleu" in layout.metrics else layout.metrics[0]
    metric = metric_named(name)
    runs = {row.system: scores.runs[row.system].get(name, []) for row in rows}
    means = {system: fmean(s.value for s in seeds) for system, seeds in runs.items() if seeds}
    means = {system: mean for system, mean in means.items() if not isnan(mean)}
    if not means:
        return
    best, *others = sorted(means, key=means.__getitem__, reverse=metric.higher_is_better)
    digits = metric.decimals(means[best])
    score = f"{means[best]:.{digits}f} {metric.headings[0]}"
    if not others:
        yield f"{best} scores {score}."
        return
    tied = [other for other in others if means[other] == means[best]]
    yield f"{' and '.join([best, *tied])} {'are' if tied else 'is'} best, with {score}."
    if not metric.gain_headings:
        yield "No difference in this metric is tested. Add bleu to the table's metrics."
        return
    behind = others[len(tied) :]
    baselines = [system for system in behind if system in layout.baselines]
    for other in dict.fromkeys([*behind[:1], *baselines]):
        role = "the baseline" if other in baselines else "the next best"
        subject = best if tied else "It"
        lead = _lead(scores.gain(name, best, other), digits)
        yield f"{subject} leads {other}, {role}, by {lead}."


def _lead(gain: Difference, digits: int) -> str:
    p = f"p = {gain.p:.2g}" if gain.p > 1 / RESAMPLES else f"p < {1 / RESAMPLES}"
    # The interval may be lopsided, so in a close case it can disagree with p.
    signs = (gain.p < SIGNIFICANT) + (gain.low > 0)
    verdict = ("may be chance", "is on the border of chance", "is more than chance")[signs]
    interval = f"95% interval {gain.low:z.{digits}f} to {gain.high:z.{digits}f}"
    return f"{gain.value:.{digits}f} ({interval}, {p}), which {verdict}"


def _picture_use(layout: TableLayout, rows: list[TableRow], scores: SetScores) -> Iterator[str]:
    for row in rows:
        runs = scores.runs[row.system]
        uses = (
            metric_named(m).picture_use(statistics_of(runs[m])) for m in layout.metrics if m in runs
        )
        if use := next(filter(None, uses), None):
            verdict = "uses" if use.is_shown else "shows no sign of using"
            yield f"{row.system} {verdict} the picture ({use.evidence})."

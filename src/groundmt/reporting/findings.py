"""What a table shows, in words: which system is best, by how much, and how sure that is."""

from collections.abc import Iterator
from math import isnan
from statistics import fmean

from groundmt.evaluation.metrics import metric_named
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.stored_table import Finding, Group
from groundmt.reporting.table_scores import SetScores, statistics_of
from groundmt.scoring.settings import SIGNIFICANT
from groundmt.scoring.significance import RESAMPLES, Difference, holm
from groundmt.storage.schemas.results import WHOLE


def findings_of(layout: TableLayout, sets: list[SetScores]) -> Iterator[Finding]:
    """A finding for each group of systems that can be compared.

    None is drawn from seen sentences that were set apart, or from a system that has collapsed.
    """
    for scores in (each for each in sets if each.label != each.split + WHOLE):
        sound = [
            r for r in layout.rows if scores.runs[r.system] and r.system not in scores.collapsed
        ]
        for source in dict.fromkeys(row.source for row in sound):
            rows = [row for row in sound if row.source == source]
            ranking = " ".join(_ranking(layout, rows, scores))
            points = list(filter(None, [ranking, *_picture_use(layout, rows, scores)]))
            if scores.split == layout.val:
                points += uses_of_val(rows, layout.val)
            if points:
                yield Finding(Group(scores.pair, scores.label, source), points)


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
    # The best was picked by looking at all rows, so it has in effect been tested against each.
    gains = {other: scores.gain(name, best, other) for other in others}
    corrected = dict(zip(gains, holm([gain.p for gain in gains.values()]), strict=True))
    for other in dict.fromkeys([*behind[:1], *baselines]):
        role = "the baseline" if other in baselines else "the next best"
        has_seeds = len(runs[best]) > 1 or len(runs[other]) > 1
        lead = _lead(gains[other], corrected[other], len(gains), digits, has_seeds)
        yield f"{best if tied else 'It'} leads {other}, {role}, by {lead}."


def _lead(gain: Difference, p: float, tests: int, digits: int, has_seeds: bool) -> str:
    interval = f"95% interval {gain.low:z.{digits}f} to {gain.high:z.{digits}f}"
    figures = f"{gain.value:.{digits}f} ({interval}, {_p_in_words(p, gain.p, tests)})"
    if p >= SIGNIFICANT:
        return f"{figures}, which may be chance"
    if gain.low <= 0:  # The interval may be lopsided, so in a close case it can disagree with p.
        return f"{figures}, which is on the border of chance"
    if has_seeds:
        return f"{figures}, which is more than chance"
    return f"{figures}, which holds across sentences. Whether it holds across seeds was not tested"


def _p_in_words(corrected: float, p: float, tests: int) -> str:
    """The least p that the resamples can give is only a bound."""
    words = f"p {'=' if p > 1 / RESAMPLES else '≤'} {corrected:.2g}"
    return words if tests == 1 else f"{words}, corrected for {tests} tests"


def _picture_use(layout: TableLayout, rows: list[TableRow], scores: SetScores) -> Iterator[str]:
    tests = {}
    for row in rows:
        runs = scores.runs[row.system]
        uses = (
            metric_named(m).picture_use(statistics_of(runs[m])) for m in layout.metrics if m in runs
        )
        if use := next(filter(None, uses), None):
            tests[row.system] = use
    for (system, use), p in zip(tests.items(), holm([u.p for u in tests.values()]), strict=True):
        verdict = "uses" if p < SIGNIFICANT else "shows no sign of using"
        figures = f"{use.evidence}, {_p_in_words(p, use.p, len(tests))}"
        yield f"{system} {verdict} the picture ({figures})."

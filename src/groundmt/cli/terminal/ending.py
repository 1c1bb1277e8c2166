"""A run's last words: its tables and what to do next, or else what went wrong."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from groundmt.cli.terminal.state import RunState
from groundmt.cli.terminal.views import on_a_clock
from groundmt.evaluation.metrics import metric_named
from groundmt.pipeline.bridge.outline import RunOutline
from groundmt.pipeline.plans.plan import Plan
from groundmt.pipeline.plans.tables import GENERATED
from groundmt.reporting.stored_table import REMARKS, StoredTable
from groundmt.storage.files import print_lines
from groundmt.storage.model_folder import read_card
from groundmt.storage.paths import in_path
from groundmt.storage.schemas.results import UNSEEN, Score

_INTERRUPTED = 130
_GO_ON = "give the same command again. Finished jobs, epochs and rounds of tuning are kept."
_UNBOUNDED = 1000
_LAST_LINES = 5


def stop_unless_done(run: RunState, directory: Path) -> None:
    """Pass on what the jobs printed, and end the program with the cause if the run fell short."""
    sys.stdout.buffer.write(run.printed)
    sys.stdout.buffer.flush()
    if run.is_interrupted:
        print(f"Stopped after {run.tally}. To go on, {_GO_ON}", file=sys.stderr)
        sys.exit(_INTERRUPTED)
    if isinstance(run.status, str):
        sys.exit(run.status)
    if run.status:
        print("\n".join(failures(run, directory)), file=sys.stderr)
        sys.exit(run.status)


def failures(run: RunState, directory: Path) -> Iterator[str]:
    """Each message once. A job that left none was killed, or could not write to its log."""
    if not (run.outline and run.failed):
        yield from dict.fromkeys(run.errors or [run.last_words])
        return
    last_words = "\n".join(run.last_words.splitlines()[-_LAST_LINES:])
    unexplained = f"It left no message, as when memory runs out. The last output:\n{last_words}"
    by_message = {run.started[id].error or unexplained: id for id in sorted(run.failed)}
    for message, id in by_message.items():
        yield f"{run.started[id].label} failed (log: {directory / run.outline.jobs[id].log}):"
        yield message
    yield f"Once that is mended, {_GO_ON}"


def show_results(run: RunState, directory: Path, options: list[str]) -> None:
    """Print the tables, where things are, and a next command. `options` choose the same config."""
    if not (outline := run.outline):  # Snakemake was asked for something else, such as --dag.
        print(*run.answer, sep="\n", file=sys.stderr)
        return
    done = f"Done: {run.tally} in {on_a_clock(run.seconds)}."
    print(done if outline.pending else "Nothing to be done.", file=sys.stderr, flush=True)
    made = {job.wildcards["table"]: job.output for job in outline.of_rule("tabulate")}
    files = [directory / made[name] for name in outline.plan.corpus.tables if name in made]
    files = [file for file in files if file.exists()]  # --until may have stopped before them.
    if not files:
        return
    tables = [StoredTable.read(file.with_suffix(".parquet")) for file in files]
    places = [("Table", f"{file}, and as .tex and .csv") for file in files]
    places += _next_steps(outline, tables[0], directory, options)
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=not sys.stdout.isatty())
    with console.capture() as written:
        for table in tables:
            _show_table(console, table)
        if outline.plan.corpus.origin == "demo":
            console.print(GENERATED)
        console.print()
        for name, place in places:  # A command must stay on one line, to be copied.
            console.print(Text.assemble((f"{name + ':':<8}", "bold"), place), soft_wrap=True)
    print_lines([written.get().rstrip("\n")])


def _show_table(console: Console, table: StoredTable) -> None:
    """Print a table's main columns and its findings. The files have the rest."""
    metrics = [metric_named(name) for name in table.layout.metrics]
    main = {heading for m in metrics for heading in (m.headings[0], *m.gain_headings[::2])}
    places = [place for place, name in enumerate(table.headings) if name in {*main, REMARKS}]
    findings, unbounded = dict(table.findings), console.options.update_width(_UNBOUNDED)
    for group, rows in table.groups().items():
        if group.is_published:
            continue
        names = (table.headings[place] for place in places)
        columns = (Column(name, justify="left" if name == REMARKS else "right") for name in names)
        shown = Table("System", *columns, box=SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
        for system, figures in rows:
            shown.add_row(Text(system), *(Text(figures[place]) for place in places))
        # A narrow terminal may fold a line, but must not cut a figure short.
        shown.width = console.measure(shown, options=unbounded).maximum
        console.print(f"\n{table.grid.title}: {group.heading}", style="bold")
        console.print(shown, crop=False)
        for point in findings.get(group, []):
            console.print(point)
    for caution in table.cautions:
        console.print(caution, style="yellow")
    if table.layout.baselines:
        console.print(f"\n{table.layout.seed_caveat}", style="dim")


def _next_steps(
    outline: RunOutline, table: StoredTable, directory: Path, options: list[str]
) -> Iterator[tuple[str, str]]:
    plan, program = outline.plan, "groundmt" if shutil.which("groundmt") else sys.argv[0]
    # To choose by the test would be to tune on it. With no score on val, the first row wins.
    runs = {
        (s.target, s.system, s.seed): s for s in table.scores if plan.systems[s.system].has_model
    }
    best = min(
        runs.values(),
        key=lambda run: (
            plan.systems[run.system].degraded,
            -_val_bleu(run, table, plan, directory),
        ),
        default=None,
    )
    report = f"{directory / plan.paths.report}"
    if not outline.of_rule("write_report"):
        report += f" comes from `{shlex.join([program, 'run', 'report', *options])}`"
    yield "Report", report
    if best:
        model = str(directory / _model_of(best, plan))
        command = shlex.join([program, "translate", model])
        if plan.systems[best.system].traits.sees_pictures:
            command += " --images LIST"
        yield "Model", model
        yield "Next", f"{command} < input.{table.layout.source}"


def _val_bleu(run: Score, table: StoredTable, plan: Plan, directory: Path) -> float:
    """A model's BLEU on val: the table's if it has one, and else what its training noted."""
    on_val = (s for s in table.scores if s.set.removesuffix(UNSEEN) == plan.corpus.val)
    for score in (score for score in on_val if score.metric == "bleu"):
        if (score.target, score.system, score.seed) == (run.target, run.system, run.seed):
            return score.value
    provenance = read_card(directory / _model_of(run, plan)).get("provenance") or {}
    is_of_our_val = provenance.get("system") == run.system and provenance["corpus"] == plan.name
    return float((is_of_our_val and provenance.get("val_bleu")) or 0)


def _model_of(run: Score, plan: Plan) -> str:
    return plan.paths.model.format(target=run.target, system=in_path(run.system), seed=run.seed)

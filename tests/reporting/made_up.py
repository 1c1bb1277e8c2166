"""Reports of made-up systems. The real stages score their translations and write the page."""

from random import Random

from PIL import Image

from groundmt.evaluation.metrics.shuffled_bleu import SHUFFLES
from groundmt.evaluation.scoring import Cell, score_system
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.report.contents import ReportContents, ShownSystem
from groundmt.reporting.report.page import write_report
from groundmt.reporting.tables import write_table
from groundmt.storage.schemas.grounding import RELEVANCE, Relevance
from groundmt.storage.schemas.pictures import PICTURES, Picture
from groundmt.storage.schemas.results import ATTENTION, CURVE, OUTPUTS, AttentionRow, Epoch, Output
from groundmt.storage.schemas.text import DEGRADED, MENTIONS, PAIRS, Degraded, Mentions

BOXES = [[0.1, 0.1, 0.4, 0.5], [0.5, 0.3, 0.9, 0.9], [0.1, 0.6, 0.4, 0.9]]
LABELS = ["rocket", "drum", "cat"]


def garbled(rate):
    """A system that gets this share of the words wrong."""
    return lambda words, random: ["bof" if random.random() < rate else word for word in words]


def swapping(words, _):
    return [*words[1:], words[0]]


def write_made_up_report(folder, pairs, systems, languages=("en", "fr"), seeds=(1,), photos=None):
    """`systems` has, by name, how each translates a reference, and how with a wrong picture.

    One whose name ends in "_degraded" has a source whose second word is masked. The estimate d
    calls the first two objects relevant, and the gold boxes, which test:2 lacks, the last two.
    """
    source, target = languages
    about = {"source": source, "target": target, "tokenizer": "pretokenized", "train": "train"}
    PAIRS.write(folder / "pairs", pairs, **about, split="test")
    rows, shown, scores, curves = [], [], [], {}
    for name, (own, wrong) in systems.items():
        for seed in seeds:
            scores += _scored(folder, pairs, Cell(**_cell(target, name, seed)), own, wrong)
            epochs = [Epoch(n, n, 0, 4 / n + seed / 9, len(name) * n, 0, 5 / n) for n in (1, 2, 3)]
            CURVE.write(curve := folder / f"{name}.{seed}.curve", epochs)
            curves.setdefault(name, []).append(curve)
        kind = {"degraded": name.endswith("_degraded")}
        skipped = {} if wrong else {"shuffled_bleu": "no picture"}
        text = f"What {name} is."
        rows.append(TableRow(system=name, seeds=seeds, skipped=skipped, description=text, **kind))
        kind |= {"sees_pictures": bool(wrong), "attention": wrong and folder / "attention"}
        outputs = folder / f"{name}.{seeds[0]}.outputs"
        shown.append(ShownSystem(name=name, outputs=outputs, btg=None, search={}, **kind))

    layout = TableLayout(
        **{"title": "compare on made-up text", "source": source, "targets": [target]},
        **{"rows": rows, "sets": ["test"], "metrics": ["bleu", "chrf", "shuffled_bleu"]},
        **{"baseline": None, "first_as_baseline": True, "notes": ["One line.\n\nAnd another."]},
        **{"published": {"theirs": {"bleu": 31.4}}, "published_on": "their test"},
    )
    files = {suffix: folder / f"compare.{suffix}" for suffix in ("md", "tex", "csv", "parquet")}
    write_table(scores, [folder / "pairs"], **files, layout=layout)
    _write_grounding(folder, pairs, photos)
    contents = ReportContents(
        **{"title": "made-up", "generated": False, "tables": [files["parquet"]], "curves": curves},
        **{"grammars": {}, "split": "test", "examples": 500, "systems": shown, "word_tables": []},
        **{name: folder / name for name in ("pairs", "degraded", "manifest", "relevance")},
        **{"mentions": folder / "mentions", "picture_folders": [str(photos or folder)]},
    )
    write_report(folder / "report.html", contents)
    return folder / "report.html"


def _cell(target, system, seed):
    return {"target": target, "system": system, "split": "test", "metric": "bleu", "seed": seed}


def _scored(folder, pairs, cell, own, wrong):
    stem, random = f"{cell.system}.{cell.seed}", Random(f"{cell.system}{cell.seed}")
    files = {"pairs": folder / "pairs"}
    runs = {"outputs": (own, [0]), "shuffled": (wrong, range(1, SHUFFLES + 1) if wrong else [])}
    for name, (translate, shuffles) in runs.items():
        rows = [
            Output(pair.id, shuffle, " ".join(translate(pair.target, random)), 0)
            for shuffle in shuffles
            for pair in pairs
        ]
        OUTPUTS.write(files.setdefault(name, folder / f"{stem}.{name}"), rows)
    for metric in ["bleu", "chrf", *(["shuffled_bleu"] if wrong else [])]:
        path = folder / f"{stem}.{metric}"
        score_system(path, cell.model_copy(update={"metric": metric}), {}, {}, **files)
        yield path


def _write_grounding(folder, pairs, photos):
    if not photos:
        Image.new("RGB", (160, 120), "wheat").save(folder / pairs[0].image)
    PICTURES.write(folder / "manifest", [Picture(p.image, p.image, "") for p in pairs])
    masked = [Degraded(p.id, [p.source[0], "<color>", *p.source[2:]], [], True) for p in pairs]
    DEGRADED.write(folder / "degraded", masked)
    weights = [0.1, 0.7, 0.2]
    attention = [AttentionRow(p.id, LABELS, BOXES, [weights] * len(p.source)) for p in pairs]
    ATTENTION.write(folder / "attention", attention)
    RELEVANCE.write(folder / "relevance", [Relevance(p.id, [True, True, False]) for p in pairs])
    annotated = [Mentions(p.id, [], [], [], BOXES[1:]) for p in pairs if p.id != "test:2"]
    MENTIONS.write(folder / "mentions", annotated)

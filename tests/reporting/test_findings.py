from groundmt.reporting.findings import findings_of
from groundmt.reporting.layout import TableLayout, TableRow
from groundmt.reporting.table_scores import scores_by_set
from groundmt.storage.schemas.results import Score


def finding(right_lines, seeds=(1,)):
    """Of systems that each get their first so many of 100 contrastive lines right."""
    scores = [
        Score(
            "de",
            f"s{row}",
            "test",
            "contrastive",
            seed,
            right,
            "",
            [[n < right, 1] for n in range(100)],
        )
        for row, right in enumerate(right_lines)
        for seed in seeds
    ]
    rows = [
        TableRow(system=f"s{row}", seeds=seeds, degraded=False, skipped={})
        for row in range(len(right_lines))
    ]
    nothing = {"baseline": None, "published": {}, "published_on": "", "notes": (), "title": ""}
    layout = TableLayout(
        source="en", targets=["de"], rows=rows, sets=["test"], metrics=["contrastive"], **nothing
    )
    ((_, (ranking,)),) = findings_of(layout, list(scores_by_set(layout, scores)))
    return ranking


def test_a_lead_that_is_significant_alone_may_be_chance_among_many_rows():
    assert finding([55, 50], seeds=(1, 2)).endswith("which is more than chance.")
    among_many = finding([55, *[50] * 6], seeds=(1, 2))
    assert among_many.endswith("corrected for 6 tests), which may be chance.")


def test_one_seed_gives_no_verdict_on_seeds():
    assert finding([80, 50]).endswith("Whether it holds across seeds was not tested.")

"""The columns that a table can have, each described by a class. Start with `base.Metric`."""

import re
from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

from groundmt.evaluation.metrics import own
from groundmt.evaluation.metrics.base import Metric
from groundmt.evaluation.metrics.boundary_share import BoundaryShare
from groundmt.evaluation.metrics.contrastive import Contrastive
from groundmt.evaluation.metrics.meteor import Awareness, Meteor
from groundmt.evaluation.metrics.overlap import Bleu, Chrf, Ter
from groundmt.evaluation.metrics.recovery import Recovery
from groundmt.evaluation.metrics.seconds import Seconds
from groundmt.evaluation.metrics.shuffled_bleu import ShuffledBleu
from groundmt.settings.base import unknown

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf": Chrf,
    "ter": Ter,
    "meteor": Meteor,
    "shuffled_bleu": ShuffledBleu,
    "awareness": Awareness,
    "recovery": Recovery,
    "contrastive": Contrastive,
    "seconds": Seconds,
    "tag_share": BoundaryShare,
}


def metric_named(name: str) -> type[Metric]:
    """One of `METRICS`, or a user's own."""
    return METRICS.get(name) or own.own_metric(name)


def _known(name: str) -> str:
    if name not in METRICS and not re.fullmatch(own.PATTERN, name):
        raise ValueError(f"{unknown('metric', name, METRICS)} Your own is written module:function.")
    return name


MetricName = Annotated[
    str,
    AfterValidator(_known),
    WithJsonSchema(
        {"anyOf": [{"enum": list(METRICS)}, {"type": "string", "pattern": own.PATTERN}]}
    ),
]

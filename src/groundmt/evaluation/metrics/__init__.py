"""The columns that a table can have, each described by a class. Start with `base.Metric`."""

from typing import Annotated

from groundmt.evaluation.metrics.base import Metric
from groundmt.evaluation.metrics.boundary_share import BoundaryShare
from groundmt.evaluation.metrics.meteor import Awareness, Meteor
from groundmt.evaluation.metrics.overlap import Bleu, Chrf, Ter
from groundmt.evaluation.metrics.recovery import Recovery
from groundmt.evaluation.metrics.seconds import Seconds
from groundmt.evaluation.metrics.shuffled_bleu import ShuffledBleu
from groundmt.settings.base import one_of

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf": Chrf,
    "ter": Ter,
    "meteor": Meteor,
    "shuffled_bleu": ShuffledBleu,
    "awareness": Awareness,
    "recovery": Recovery,
    "seconds": Seconds,
    "tag_share": BoundaryShare,
}
MetricName = Annotated[str, one_of(METRICS)]

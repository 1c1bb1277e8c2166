"""How often two equal systems are called different.

`python tests/scoring/equal_systems.py TRIALS`, with `tests` on PYTHONPATH, prints the shares.
"""

import sys

import numpy as np
from scipy.special import expit

from groundmt.scoring.significance import paired_bootstrap

SENTENCES, WORDS = 100, 12
# The seeds of each system, and their standard deviation in log odds. At 0.1, it is about 2 points.
CASES = {
    "three seeds, which differ little": ((3, 0.02), (3, 0.02)),
    "three seeds, which differ much": ((3, 0.5), (3, 0.5)),
    "three seeds, one system unsteady": ((3, 0.5), (3, 0.1)),
    "three seeds against one": ((3, 0.5), (1, 0.5)),
}


def share_right(sums):
    return 100 * sums[0] / sums[1]


def false_alarms(sides, trials, pooled=False):
    """The share of trials with p < 0.05. `pooled` joins the seeds, as a test of sentences does."""
    random, alarms = np.random.default_rng(0), 0
    for _ in range(trials):
        ease, systems = random.normal(size=SENTENCES), []
        for seeds, spread in sides:
            # Each system has sentences that suit it, and each seed a level of its own.
            odds = ease + random.normal(0, 0.5, SENTENCES) + random.normal(0, spread, (seeds, 1))
            right = random.binomial(WORDS, expit(odds))
            statistics = np.stack([right, np.full_like(right, WORDS)], -1)
            systems.append(statistics.sum(0, keepdims=True) if pooled else statistics)
        alarms += paired_bootstrap(*systems, share_right).p < 0.05
    return alarms / trials


if __name__ == "__main__":
    for name, sides in CASES.items():
        shares = (false_alarms(sides, int(sys.argv[1]), pooled) for pooled in (False, True))
        print("{}: {:.1%}, and {:.1%} by sentences alone".format(name, *shares))

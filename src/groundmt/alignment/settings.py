"""The settings of word alignment."""

from pydantic import NonNegativeInt

from groundmt.settings.base import Count, Settings


class AlignmentSettings(Settings):
    """Word alignment."""

    ibm1_iterations: Count = 5
    """Rounds of EM for IBM model 1."""
    hmm_iterations: NonNegativeInt = 5
    """Rounds of EM for the HMM that follows."""

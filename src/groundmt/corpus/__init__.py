"""From a corpus's files to tokenised, paired and degraded sentences."""

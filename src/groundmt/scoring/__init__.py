"""Translation scores, built from per-sentence statistics."""

"""From pictures to objects and their feature vectors."""

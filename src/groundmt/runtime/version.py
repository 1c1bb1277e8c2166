"""groundmt's version. A conda environment and a bare clone have no metadata to read it from."""

VERSION = "0.2.0"

"""What a rule runs, as `python -I launch.py ...`.

A conda environment holds a stage's libraries but not groundmt. This registers the package that
it lies in and nothing else, so no library of the outer environment can leak in.
"""

import gc
import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    gc.disable()  # Until `job` has imported the stage.
    package = Path(__file__).resolve().parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("groundmt", package)
    assert spec is not None
    sys.modules["groundmt"] = importlib.util.module_from_spec(spec)
    importlib.import_module("groundmt.pipeline.bridge.job").main(*sys.argv[1:])

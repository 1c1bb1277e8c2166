"""The stage that puts a pretrained model in the Hugging Face cache, for jobs with no network."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from groundmt.errors import InputError
from groundmt.files import write_lines

_ALL_BUT_WEIGHTS = ["*.json", "*.txt", "*.model"]


def fetch_model(record: Path, model: str) -> None:
    """A repository holds its weights in several formats, and one is enough."""
    try:
        for weights in ("*.safetensors", "pytorch_model*.bin"):
            wanted = [*_ALL_BUT_WEIGHTS, weights]
            folder = Path(snapshot_download(model, allow_patterns=wanted, ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                break
    except (OSError, HfHubHTTPError, HFValidationError) as error:
        raise InputError(
            f"Could not download https://huggingface.co/{model} ({error}). Copy it into a folder, "
            "and name that folder in the config."
        ) from error
    write_lines(record, [f"{model} at {folder.name}"])

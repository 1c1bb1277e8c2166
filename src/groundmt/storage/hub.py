"""The stage that puts a pretrained model in the Hugging Face cache, for jobs with no network."""

from fnmatch import filter as matching
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from groundmt.runtime import InputError, busy
from groundmt.runtime.hub_revisions import pin_line
from groundmt.storage.files import write_lines

_ALL_BUT_WEIGHTS = ".json", ".txt", ".model", ".spm"
_WEIGHTS = "*.safetensors", "pytorch_model*.bin"


def fetch_model(record: Path, model: str) -> None:
    """Download a model's files one by one, since some mirrors of the hub serve no snapshots."""
    try:
        for file in _files_to_fetch(model):
            with busy(f"{'checking' if try_to_load_from_cache(model, file) else 'downloading'} it"):
                hf_hub_download(model, file)
        revision = Path(hf_hub_download(model, "config.json")).parent.name
    except (OSError, HfHubHTTPError, HFValidationError) as error:
        raise InputError(
            f"Could not download https://huggingface.co/{model} ({error}). Copy it into a folder, "
            "and name that folder in the config."
        ) from error
    write_lines(record, [pin_line(model, revision)])


def _files_to_fetch(model: str) -> list[str]:
    """A repository holds its weights in several formats, and one is enough."""
    try:
        listed = model_info(model).siblings or []
    except Exception:  # Its type depends on the hub's HTTP library.
        return ["model.safetensors"]  # The cache may hold it. If not, its download says why.
    files = [file.rfilename for file in listed if "/" not in file.rfilename]
    weights = next(filter(None, (matching(files, pattern) for pattern in _WEIGHTS)), [])
    return [file for file in files if file.endswith(_ALL_BUT_WEIGHTS)] + weights

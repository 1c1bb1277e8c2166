"""Downloads Multi30K's text (Elliott et al. 2016) at a fixed commit."""

from importlib.resources import files
from pathlib import Path

import pooch

from groundmt.runtime import InputError, busy
from groundmt.storage.files import written_atomically

UPSTREAM = (
    "https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a"
)


def checksums() -> dict[str, str]:
    """The SHA-256 of each file, by its path in the upstream repository."""
    lines = (files("groundmt.corpus") / "multi30k.sha256").read_text("ascii").splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def download_multi30k(file: Path, name: str) -> None:
    """Download one file, given by its path in the upstream repository."""
    known = checksums()
    if name not in known:
        raise InputError(
            f"{name} is not among the Multi30K files that groundmt downloads. "
            "Put it under DIR/multi30k/ and pass data=DIR."
        )
    download(f"{UPSTREAM}/{name}", known[name], file)


def download(address: str, sha256: str, file: Path) -> None:
    """Download a file, and keep it only if it has the checksum."""
    with written_atomically(file) as new, busy("downloading it"):
        try:
            pooch.retrieve(address, f"sha256:{sha256}", fname=new.name, path=new.parent)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Could not download {address} ({error}). Put a copy at {file}, or clone "
                "github.com/multi30k/dataset as DIR/multi30k and pass data=DIR."
            ) from error

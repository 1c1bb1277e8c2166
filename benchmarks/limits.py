"""How soon input past each limit is refused, under a cap of 2 GB on memory."""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from harness import GROUNDMT, PROJECT
from PIL import Image

CAP = 2 * 10**9
MODEL = PROJECT / "tests/stored/btg-1"
PICTURE = "from groundmt.corpus.pictures.files import *; open_picture(Path('huge.png'))"
ENTITIES = """
from groundmt.corpus.degradation.entities import *
with open_entities(Path('bomb.zip')) as entities: entities.captions('1.jpg')
"""


def write_inputs(work):
    (work / "words").write_text("w " * 2001)
    (work / "characters").write_text("w" * 10**7)
    with (work / "endless").open("wb") as stream:
        stream.truncate(4 * 10**9)
    (work / "bomb.gz").write_bytes(gzip.compress(b"\n" * 10**7) * 1000)
    Image.new("1", (40_000, 40_000)).save(work / "huge.png")
    archive = zipfile.ZipFile(work / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("Sentences/1.txt", "w", force_zip64=True) as member:
        member.writelines([b" " * 10**7] * 250)


def refusal_seconds(work, *command, stdin="words"):
    started = time.monotonic()
    with (work / stdin).open("rb") as lines:
        result = subprocess.run(
            command,
            cwd=work,
            stdin=lines,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            check=False,
        )
    if b"the limit" not in result.stderr:
        sys.exit(f"{command} was not refused for a limit: {result.stderr.decode()[-1000:]}")
    return round(time.monotonic() - started, 1)


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(work := Path(folder))
        files = "words", "characters", "endless", "bomb.gz"
        seconds = {file: refusal_seconds(work, GROUNDMT, "align", file, file) for file in files}
        both = "--hyp", "words", "--ref", "words"
        seconds["score"] = refusal_seconds(work, GROUNDMT, "score", *both, "--lang", "en")
        seconds["stream"] = refusal_seconds(work, GROUNDMT, "translate", MODEL, stdin="endless")
        for name, code in (("picture", PICTURE), ("entities", ENTITIES)):
            seconds[name] = refusal_seconds(work, sys.executable, "-c", code)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()

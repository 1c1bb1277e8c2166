"""Runs a user's copy of the original Meteor 1.5, with its paraphrase tables."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from groundmt.runtime import InputError
from groundmt.storage.files import write_lines


def run_jar(
    jar: Path, hypotheses: Sequence[str], references: Sequence[Sequence[str]], language: str
) -> tuple[float, list[float]]:
    """The corpus's score and each sentence's, from 0 to 100."""
    if not shutil.which("java"):
        raise InputError(f"{jar} needs Java. Install it, or name no jar to use our own Meteor.")
    with TemporaryDirectory() as scratch:
        files = Path(scratch, "hypotheses"), Path(scratch, "references")
        write_lines(files[0], hypotheses)
        # Meteor needs as many references for each sentence. It takes the best, so repeats are safe.
        count = max(map(len, references))
        write_lines(files[1], chain(*(islice(cycle(own), count) for own in references)))
        java = ["java", "-Xmx2G", "-Duser.language=en", "-jar", str(jar.absolute())]
        options = ["-l", language, "-r", str(count), "-norm"]
        run = subprocess.run([*java, *files, *options], capture_output=True, check=False)
    found = re.findall(rb"^(?:Segment \d+|Final) score:\s+(\S+)", run.stdout, re.MULTILINE)
    if len(found) != len(hypotheses) + 1:
        raise InputError(f"{jar} gave no scores: {run.stderr.decode(errors='replace')[:500]}")
    *sentences, corpus = (100 * float(score) for score in found)
    return corpus, sentences

"""Finds a user's own Python files without running them, so that an edit to one is noticed."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, product
from pathlib import Path


def file_of_module(module: str) -> str:
    """A module's file: in the working folder first, and then among the installed packages."""
    for place, file in product(["", *sys.path], _possible_files(module)):
        if Path(place, file).is_file():
            return str(Path(place, file))
    return _possible_files(module)[0]  # Snakemake reports it as missing.


def local_imports(module: str) -> list[str]:
    """The files in the working folder that a module imports, directly or through others."""
    files = [file_of_module(module)]
    files += (file for file in _local_files(module) if file not in files)
    for file in files:
        found = (each for name in _imported_names(Path(file)) for each in _local_files(name))
        files += [each for each in dict.fromkeys(found) if each not in files]
    return sorted(files[1:])


def _possible_files(module: str) -> list[str]:
    name = module.replace(".", "/")
    return [f"{name}.py", f"{name}/__init__.py"]


def _local_files(module: str) -> list[str]:
    """The files of a module and of the packages above it, as far as the working folder has them."""
    names = accumulate(filter(None, module.split(".")), "{}.{}".format)
    return [file for name in names for file in _possible_files(name) if Path(file).is_file()]


def _imported_names(file: Path) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError):  # The job that runs the file will say why.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = file.parts[: -node.level] if node.level else ()
                for alias in node.names:  # Each may be a module itself.
                    yield ".".join([*package, node.module or "", alias.name])

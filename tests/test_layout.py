"""What keeps the source easy to find one's way in."""

import re
from collections import Counter
from graphlib import TopologicalSorter

import grimp
from helpers import PROJECT

SOURCE = PROJECT / "src/groundmt"


def test_no_module_lies_at_the_root():
    assert [file.name for file in SOURCE.glob("*.py")] == ["__init__.py"]


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for types alone."""
    graph = grimp.build_graph("groundmt", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300


def test_every_docstring_stands_alone():
    leaning = re.compile(r'"""(Its|Those|The same|That of)\b.*')
    texts = (file.read_text("utf-8") for file in SOURCE.rglob("*.py"))
    assert [found[0] for text in texts for found in leaning.finditer(text)] == []


def test_no_two_classes_have_one_name():
    source = "\n".join(file.read_text("utf-8") for file in SOURCE.rglob("*.py"))
    names = Counter(re.findall(r"^class _?(\w+)", source, re.MULTILINE))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_the_docs_name_only_code_that_exists():
    """Such as `neural/fusion.py`, or `neural/fusion.py: ObjectAttention.forward`."""
    docs = "\n".join(page.read_text("utf-8") for page in (PROJECT / "docs").glob("*.md"))
    named = re.findall(r"`(\w+/[\w/]+\.py)(?:: ([\w.]+))?`", docs)
    assert len(named) > 30
    for path, definition in named:
        (file,) = (root / path for root in (SOURCE, PROJECT) if (root / path).exists())
        for name in filter(None, definition.split(".")):
            assert re.search(rf"^ *(def |class )?{name}\b", file.read_text("utf-8"), re.MULTILINE)

"""What keeps the source easy to find one's way in."""

import re
from collections import Counter

from helpers import PROJECT

SOURCE = PROJECT / "src/groundmt"
MODULES = [file for file in SOURCE.rglob("*.py") if file.name != "__init__.py"]


def test_no_module_lies_at_the_root_and_no_folder_holds_over_twelve():
    sizes = Counter(file.parent for file in MODULES)
    assert SOURCE not in sizes
    assert {folder.name for folder, size in sizes.items() if size > 12} == set()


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

import re
import tomllib
from contextlib import suppress

import pytest
import yaml
from damage import many
from helpers import PROJECT
from hypothesis import given
from hypothesis import strategies as st

from groundmt.config import reference
from groundmt.config.layers import Config
from groundmt.runtime import InputError


def config(text=""):
    shipped = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
    return Config.parse({**shipped, **(yaml.safe_load(text) or {})})


def test_a_system_wins_over_the_top_level_and_that_over_the_corpus():
    parsed = config("""
        corpus: mine
        corpora: {mine: {source: en, target: de, network: {hidden: 8, embedding: 8, heads: 8}}}
        network: {hidden: 16, embedding: 16}
        systems: {parent: {network: {hidden: 32}}, child: {extends: parent, degraded: true}}
        tables: {compare: {systems: [child]}}
    """)
    child = parsed.resolved_system("child")
    network = child.network
    assert (network.hidden, network.embedding, network.heads, network.subwords) == (
        32,
        16,
        8,
        10_000,
    )
    assert child.degraded
    assert not parsed.resolved_system("parent").degraded


def test_of_several_parents_the_later_wins():
    parsed = config("""
        corpora: {demo: {source: en, target: de}}
        systems:
          wide: {network: {hidden: 32, subwords: 100}}
          narrow: {network: {hidden: 8}}
          both: {extends: [wide, narrow]}
        tables: {compare: {systems: [both]}}
        report: {tables: [compare]}
    """)
    network = parsed.resolved_system("both").network
    assert (network.hidden, network.subwords) == (8, 100)


def test_what_yaml_and_the_command_line_mangle_is_understood():
    corpus = config("""
        corpus: mine
        corpora: {mine: {source: en, target: no}}
        training: {learning_rate: 1e-3, epochs: "3"}
        grammar: {boundary_tags: "false"}
        grounding: {gamma: "0.48"}
    """).resolved_corpus()
    assert (corpus.target, corpus.training.learning_rate, corpus.training.epochs) == ("no", 1e-3, 3)
    assert (corpus.grammar.boundary_tags, corpus.grounding.gamma) == (False, 0.48)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("serach: {}", "unknown key 'serach'; did you mean 'search'"),
        ("search: {baem: 3}", "search: unknown key 'baem'; did you mean 'beam'"),
        ("epochs: 3", "unknown key 'epochs' at this level. Its place is `training.epochs`"),
        ("systems: {a: {epochs: 3}}", "Its place is `systems.a.training.epochs`"),
        ("network: {epochs: 3}", "network: .* Its place is `training.epochs`"),
        ("tokenizer: raw", "Its place is `corpora.NAME.tokenizer`"),
        ("seeds: 1", r"this takes a list, as in `seeds: \[1\]`"),
        ("tables: {t: {systems: btg}}", r"`systems: \[btg\]`"),
        ("search: {beam: 0}", r"search\.beam: .* greater than or equal to 1"),
        ("corpus: multi30K", "did you mean 'multi30k'"),
        ("training: {schedule: inverse_sqrt, warmup: 0}", "needs a warmup above 0"),
        ("objective: {alpha: 0.34}", "(?s)system 'ovc_lm.*below 1/3"),
        ("tables: {t: {systems: [ovc_tt]}}", "did you mean 'ovc_t'"),
        ("tables: {t: {sets: [tests]}}", "did you mean 'test'"),
        ("systems: {a: {extends: a}}", "'a' extends itself"),
        ("systems: {../a: {}}", "should match pattern"),
        ("systems: {j: {kind: joined}, btg: {}, ovc: {}}", "'btg' is not of the kind btg"),
        ("systems: {x: {kind: external}}", "needs `outputs`"),
        ("systems: {x: {kind: btg, outputs: a}}", "`outputs` is for the kind external"),
        ("network: {fusion: gatde}", "should match pattern"),
        ("corpora: {demo: {source: a, target: b, text: all.tsv}}", "goes in `file`"),
    ],
)
def test_a_mistake_is_refused_with_its_fix(text, message):
    with pytest.raises(InputError, match=message):
        config(text)


def test_the_schema_and_the_settings_page_are_current():
    assert (PROJECT / "workflow/config.schema.json").read_text("utf-8") == reference.schema()
    assert (PROJECT / "docs/settings.md").read_text("utf-8") == reference.page()


@pytest.mark.parametrize("name", ["text", "torch", "detectron2"])
def test_a_conda_environment_has_the_packages_version_bounds(name):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = yaml.safe_load((PROJECT / f"envs/{name}.yaml").read_bytes())["dependencies"]
    on_pypi = set(listed.pop()["pip"] if "pip" in listed else ())
    on_pypi |= {
        re.sub(r"^py(?=torch)|^python-|-base", "", each).replace("_", "-") for each in listed
    }
    # detectron2 chooses its own PyTorch, and conda-forge's sacremoses is behind.
    own = {"detectron2>=0.6", "torchvision"} if name == "detectron2" else {"sacremoses", "pip"}
    assert on_pypi - own - {"python=3.12"} <= set(map(str.lower, project["dependencies"]))


SHIPPED = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
SMALL = {
    "corpus": "mine",
    "corpora": {"mine": {**SHIPPED["corpora"]["demo"], "report": {}, "tables": {"compare": {}}}},
    "systems": {
        name: SHIPPED["systems"][name] for name in ("btg", "ovc", "ovc_t", "joined", "joined_t")
    },
}
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["", "ovc", "("]),
    lambda values: (
        st.lists(values, max_size=2) | st.dictionaries(st.sampled_from([1, "a"]), values)
    ),
    max_leaves=3,
)


@given(st.integers(1, 99), st.floats(1e-6, 1), st.sampled_from(["no", "on", "zh-TW"]))
def test_a_config_survives_yaml(beam, rate, language):
    given = {"search": {"beam": beam}, "training": {"learning_rate": rate}, "targets": [language]}
    written = yaml.dump(Config.parse(SMALL | given).model_dump(mode="json", exclude_unset=True))
    corpus = Config.parse(yaml.safe_load(written)).resolved_corpus()
    assert (corpus.search.beam, corpus.training.learning_rate) == (beam, rate)
    assert corpus.targets == (language,)


def replaced(tree, data):
    if not (isinstance(tree, dict) and tree) or data.draw(st.integers(0, 5)) == 5:
        return data.draw(VALUES)
    key = data.draw(st.sampled_from(list(tree)))
    return {**tree, key: replaced(tree[key], data)}


@many
@given(st.data())
def test_a_damaged_config(data):
    with suppress(InputError):
        config = Config.parse(replaced(SMALL, data))
        assert all(config.resolved_system(name).traits.regions for name in config.systems)

"""How the config of docs/building.md is resolved, and what it refuses."""

import re
from pathlib import Path

import pytest
import yaml
from helpers import PROJECT
from snakemake.utils import update_config

from groundmt.config.layers import Config
from groundmt.runtime import InputError

PAGE = (PROJECT / "docs/building.md").read_text("utf-8")
STORED = Path(__file__).parents[1] / "stored"


def config(text=""):
    """The shipped config, under all blocks of the page and then `text`."""
    merged = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
    for block in (*re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL), text):
        update_config(merged, yaml.safe_load(block) or {})
    return Config.parse(merged)


def with_row(system, more=""):
    return config(f"systems: {{a: {system}, {more}}}\ntables: {{t: {{systems: [a]}}}}")


def test_every_system_of_the_page_can_be_a_row():
    names = re.findall(r"^  (\w+): \{(?:extends|ensemble|model|kind)", PAGE, re.MULTILINE)
    assert len(names) == 15
    table = (
        config(f"tables: {{t: {{systems: [{', '.join(names)}]}}}}").resolved_corpus().tables["t"]
    )
    assert len(table.systems) == 16


def test_a_sweep_gives_each_combination_and_is_handed_on_less_what_is_set():
    parsed = config("""
        systems:
          a: {extends: rate, sweep: {train_on: [[train], [train, back]]}}
          b: {extends: a, training: {learning_rate: 0.5}}
          c: {extends: "rate@training.learning_rate=0.003"}
        tables: {t: {systems: [a, b, c], baseline: a}}
    """)
    table = parsed.resolved_corpus().tables["t"]
    systems = [parsed.resolved_systems[row] for row in table.systems]
    assert [(each.training.learning_rate, len(each.train_on)) for each in systems] == [
        *((rate, sets) for rate in (0.001, 0.003, 0.5) for sets in (1, 2)),
        (0.003, 1),
    ]
    assert table.baseline == "a@training.learning_rate=0.001@train_on=train"
    assert table.systems[5] == "b@train_on=train+back"


def test_own_sets_replace_those_of_the_parent_and_the_training_set_alone_is_no_mixture():
    systems = with_row("{extends: weighted, train_on: {clinic: 2}}", "b: {train_on: [train]}")
    assert systems.resolved_systems["a"].mixture().name == "mixed/clinic@2.0"
    assert systems.resolved_systems["b"].mixture() is None


def test_a_pretrained_model_has_its_own_defaults_below_all_layers():
    training = config("training: {epochs: 3}").resolved_systems["t5"].training
    assert (training.epochs, training.learning_rate) == (3, 5e-4)


@pytest.mark.parametrize(("seeds", "members"), [("", [1, 2, 3]), ("seeds: [4, 7]", [4, 7])])
def test_one_system_is_an_ensemble_of_its_seeds(seeds, members):
    system = config(seeds).resolved_systems["all_seeds"]
    assert (system.members(), system.traits.has_seeds) == ([("ovc_t", n) for n in members], False)


def test_an_ensemble_of_stored_models_has_no_seeds_to_vary():
    assert not with_row("{ensemble: [last_year, last_year]}").resolved_systems["a"].traits.has_seeds
    assert with_row("{ensemble: [last_year, ovc_t]}").resolved_systems["a"].traits.has_seeds


def test_the_parts_of_a_backward_system_are_backward_too():
    systems = config("corpora: {mine: {sets: {back: {translated_by: joined_t}}}}").resolved_systems
    assert list(systems["joined_t~backwards"].parts()) == ["btg~backwards", "ovc_t~backwards"]
    assert systems["btg~backwards"].mixture().name == "mixed/train~backwards"


def test_a_stored_folder_says_what_it_is():
    joined = with_row(f"{{model: {STORED}/joined-3}}").resolved_systems["a"]
    assert (
        joined.traits.sees_pictures,
        joined.traits.runs_network,
        joined.traits.can_be("ovc"),
    ) == (
        True,
        True,
        False,
    )
    btg = with_row(f"{{model: {STORED}/btg-1, pruning: {{beam: 3}}}}").resolved_systems["a"]
    assert (btg.traits.runs_network, btg.traits.search.beam) == (False, 3)
    filled = with_row(f"{{model: {STORED}/filled-3, pruning: {{beam: 3}}}}").resolved_systems["a"]
    assert (filled.traits.regions, filled.degraded, filled.traits.search.beam) == ("views", True, 3)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("{train_on: [clinik]}", "unknown set 'clinik'; did you mean 'clinic'"),
        ("{extends: ovc_t, train_on: [train, test]}", "'test' is val or a test"),
        ("{train_on: {train: 0}}", "greater than 0"),
        ("{train_on: [clinic]}", "no set of its `train_on` has any"),
        ("{start_from: ovc_tt}", "did you mean 'ovc_t'"),
        ("{start_from: a}", "'a' needs itself"),
        ("{start_from: btg}", "takes one network, and 'btg' is none"),
        ("{start_from: pair}", "takes one network, and 'pair' is none"),
        ("{start_from: rate}", "one row of the sweep 'rate', as in 'rate@training"),
        ("{pretrained: a/b, training: {subword_dropout: 0.1}}", "can have no `training.subword_d"),
        ("{training: {epochs: 0}}", "can be 0 only with `pretrained`"),
        ("{ensemble: [a, ovc]}", "'a' is a part of itself"),
        ("{ensemble: [ovc_t, btg]}", "'btg' is not of the kind ovc"),
        (f"{{ensemble: [ovc_t, b]}}, b: {{model: {STORED}/btg-1}}", "'b' is not of the kind ovc"),
        ("{ensemble: [ovc, ovc_i]}", r"different `regions` \(image, objects\)"),
        ("{ensemble: [ovc_t, ovc_t_degraded]}", "differ in `degraded`"),
        ("{ensemble: last_year}", "or one with several `seeds`"),
        ("{ensemble: [ovc_t, filled_t]}", "Name the ensemble in `fill_for`"),
        ("{start_from: filled_t}", "takes one network, and 'filled_t' is none"),
        ("{fill_for: ovc}", "takes a system with a text-only model, and 'ovc' is none"),
        ("{fill_for: ovc_t_degraded, degraded: true}", "'ovc_t_degraded' must not be degraded"),
        ("{fill_for: ovc_t_degraded}", "'ovc_t_degraded' must not be degraded"),
        ("{kind: filled}", "needs `fill_for`"),
        ("{extends: joined_degraded, ovc: filled_btg_degraded}", "is not of the kind ovc"),
        ("{sweep: {training.learning_rat: [1]}}", "(?s)sweep of 'a'.*did you mean 'learning_rate'"),
        ("{sweep: {training.epochs: 3}}", "this takes a list"),
        (f"{{sweep: {{training.epochs: {[*range(1, 202)]}}}}}", "the limit is 200"),
    ],
)
def test_a_system_that_cannot_be_built_is_refused_with_the_reason(system, message):
    with pytest.raises(InputError, match=message):
        with_row(system)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("corpora: {mine: {sets: {back: {translated_by: with_back}}}}", "needs itself"),
        ("corpora: {mine: {sets: {back: {translated_by: ovc_lm}}}}", "backwards can have no L_m"),
        ("corpora: {mine: {sets: {back: {translated_by: btg_degraded}}}}", "it is degraded"),
        ("corpora: {mine: {sets: {back: {translated_by: filled_t}}}}", "knows only the source"),
        ("corpora: {mine: {hold_out: {pictures: 5}, tests: [a, b]}}", "the one set of `tests`"),
        ("filler: {prompts: [a photo]}", "should match pattern"),
        ("corpora: {mine: {sets: {back: {language: fi}}}}", "is fi, and so no source or target"),
        ("corpora: {mine: {sets: {clinic: {language: de}}}}", "needs both `language` and"),
        ("tables: {rates: {baseline: rate@training.learning_rate=0.03}}", "unknown row.*=0.003'"),
        ("tables: {rates: {sets: [back]}}", "unknown val or test set 'back'"),
        ("tables: {rates: {metrics: [contrastive]}}", "applies to none of its table's `sets`"),
        ("tables: {rates: {metrics: [my_metric.score]}}", "written module:function"),
    ],
)
def test_a_set_or_metric_that_cannot_work_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=message):
        config(text)

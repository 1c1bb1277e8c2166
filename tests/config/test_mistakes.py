"""What a config says without effect."""

import re
from copy import deepcopy

import pytest
import yaml
from helpers import PROJECT, assert_refused, groundmt, write, write_cipher
from snakemake.utils import update_config

from groundmt.config.layers import Config
from groundmt.config.mistakes import find_mistakes

SHIPPED = yaml.safe_load((PROJECT / "config.yaml").read_bytes())
MINE = {"corpus": "mine", "corpora": {"mine": {"source": "en", "target": "de"}}}


@pytest.fixture
def mistakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_cipher(tmp_path, dict.fromkeys(["train", "val", "test", "corpus", "t17"], 50))

    def find(text, base=MINE, flags=None):
        given, merged = deepcopy(base), deepcopy(SHIPPED)
        update_config(given, yaml.safe_load(text))
        update_config(given, flags or {})
        update_config(merged, given)
        files = [PROJECT / "config.yaml", write(tmp_path / "own.yaml", text)]
        return [
            each.message for each in find_mistakes(Config.parse(merged), given, files, flags or {})
        ]

    return find


def corpus(text):
    return f"corpora: {{mine: {{{text}}}}}"


HINGE = "systems: {a: {objective: {masking_loss: hinge, hinge_start: %d}, training: %s}}"
BTG, OVC = (PROJECT / "tests/stored" / name for name in ("btg-3", "ovc-1"))
LORA, ONE_FILE = "fine_tuning: {lora_rank: 4}", "systems: {a: {outputs: theirs.txt}}\n"
BY_SENTENCE = "{epochs: 3, batch_sentences: 10}"
SPLIT = 'text: "corpus.{lang}", val: dev, tests: [t17]'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("systems: {a: {extends: btg, search: {beam: 50}}}", "'a': `search` has no .* kind btg"),
        ("systems: {a: {extends: [joined_t, transformer]}}", "`network`, which it takes from"),
        ("systems: {a: {grammar: {window: 5}}}", "`grammar` .* kind btg, and this .* kind ovc"),
        ("systems: {a: {outputs: x, mixed: 1}}", "`mixed` .* kind external"),
        ("systems: {a: {network: {layers: 2}}}", "`network.layers` .* is a GRU"),
        ("systems: {a: {network: {attention_dropout: 0.1}}}", "attention_dropout` .* is a GRU"),
        ("systems: {a: {extends: ovc_t, network: {residual: false}}}", "`regions` is none"),
        ("systems: {a: {objective: {alpha: 0.2}}}", "`objective.alpha` .* is none"),
        ("systems: {a: {objective: {beta: 0.2}}}", "`vision_weighted` is off"),
        ("systems: {a: {extends: paper_recipe, training: {batch_tokens: 9}}}", "takes its place"),
        ("systems: {a: {objective: {masking_loss: hinge}}}", "'a': .*hinge_start` is 4000"),
        (HINGE % (15, BY_SENTENCE), "about 15 updates, .* never applies"),
        (corpus("tables: {baselines: {systems: [btg]}}"), "'baselines': the corpus's `systems`"),
        (corpus("tables: {table1: {metrics: [bleu]}}"), "'table1': the corpus's `metrics`"),
        ("seeds: [4]\ntables: {t: {seeds: [1, 2]}}", "'t': its `seeds` have no effect"),
        ("tables: {t: {on_val: true, sets: [test]}}", "`on_val` has no effect"),
        ("tables: {t: {published: {a: {meteor: 1}}}}", "published meteor of a is in none"),
        ("tables: {t: {repeated: [ovc]}}", "'ovc', which is none of its rows"),
        ("search: {beam: 2}\nseeds: [1]\nsearch: {max_length: 9}", "own.yaml, lines 1 and 3"),
        ("training:\n  epochs: 2\n  epochs: 3", "lines 2 and 3: the key `epochs`"),
        ("systems: {a: {extends: btg, sweep: {search.beam: [1, 50]}}}", "beam=1': `search` has no"),
        ("systems: {b: {model: m}, a: {extends: b, train_on: [train]}}", "'a': `train_on` has no"),
        (f"systems: {{a: {{model: {BTG}, search: {{beam: 2}}}}}}", "beam` .* of the kind btg"),
        (f"systems: {{a: {{model: {OVC}, pruning: {{beam: 2}}}}}}", "beam` .* of the kind ovc"),
        (f"systems: {{a: {{start_from: {OVC}, {LORA}}}}}", "lora_rank` .* no `pretrained`"),
        (f"systems: {{a: {{start_from: ovc_t, {LORA}}}}}", "lora_rank` .* no `pretrained`"),
        (f"systems: {{a: {{pretrained: t5, training: {{epochs: 0}}, {LORA}}}}}", "epochs` is 0"),
        (
            ONE_FILE + "tables: {t: {systems: [a], sets: [val, test]}}",
            "of test and val. Put {split}",
        ),
        (ONE_FILE + "tables: {t: {systems: [a], targets: [de, fr]}}", "of de and fr. Put {lang}"),
        (f"systems: {{b: {{{LORA}}}, a: {{extends: [ovc_t, b]}}}}", "'a': .*lora_rank` has no"),
        (corpus("target: en"), "both 'en'"),
        (corpus(SPLIT), r't17.en is not read.*sets: {t17: {text: "t17.{lang}"}}.*`split_off`'),
        (corpus("header: true"), "`header` has no effect, since there is no `file`"),
        (corpus("sets: {t17: {pictures: p}}"), "Set 't17': `pictures` .* no `image_list`"),
        (corpus("splitting: {seed: 2}"), "no set is split off"),
    ],
)
def test_a_setting_without_effect_is_named(mistakes, text, message):
    assert re.search(message, mistakes(text)[0])


@pytest.mark.parametrize(
    "text",
    [
        "search: {beam: 50}\ngrammar: {window: 5}\nnetwork: {layers: 2}\nseeds: [4]",
        "systems: {narrow: {grammar: {window: 5}}, a: {extends: [btg, narrow]}}",
        "systems: {a: {extends: [ovc_plus, ovc_t]}}",
        f"systems: {{b: {{pretrained: t5}}, a: {{start_from: b, {LORA}}}}}",
        f"systems: {{a: {{model: {BTG}, pruning: {{beam: 2}}}}}}",
        ONE_FILE + "tables: {t: {systems: [a]}}",
        "systems: {a: {start_from: b}, b: {start_from: a}}",
        f"systems: {{b: {{{LORA}}}, a: {{extends: b, fine_tuning: {{lora_rank: null}}}}}}",
        HINGE % (14, BY_SENTENCE),
        corpus("tables: {table1: {sets: [val]}, compare: {systems: [btg]}}"),
        corpus(f"{SPLIT}, split_off: [t17]"),
        corpus(SPLIT + ', sets: {t17: {text: "t17.{lang}"}}'),
        "tables: {a: &both {metrics: [ter]}, b: {<<: *both, metrics: [chrf]}}",
    ],
)
def test_what_has_an_effect_somewhere_is_no_mistake(mistakes, text):
    assert mistakes(text) == []


@pytest.mark.parametrize("name", SHIPPED["corpora"])
def test_the_shipped_config_has_none_also_when_a_user_narrows_it_or_copies_it(mistakes, name):
    assert mistakes("tables: {compare: {systems: [btg]}}\nseeds: [2]", {"corpus": name}) == []
    assert mistakes(f"corpus: {name}", SHIPPED) == []


@pytest.mark.parametrize("file", sorted(PROJECT.glob("benchmarks/*.yaml")), ids=lambda f: f.name)
def test_no_benchmark_has_any(mistakes, file):
    text = file.read_text("utf-8")
    for name in {"multi30k", *yaml.safe_load(text).get("corpora", ())}:
        assert mistakes(text, {"corpus": name}) == []


def test_the_command_line_may_narrow_a_table_of_ones_own(mistakes):
    own = corpus("tables: {compare: {systems: [ovc_t, btg], seeds: [1, 2]}}")
    assert mistakes(own, flags={"seeds": [1], "tables": {"compare": {"systems": ["btg"]}}}) == []


def test_the_demo_is_known_to_be_short_before_it_is_generated(mistakes):
    assert "never applies" in mistakes("objective: {masking_loss: hinge}", {})[0]


def test_a_mistake_stops_check_and_the_runs_that_it_touches(tmp_path):
    write_cipher(tmp_path, dict.fromkeys(["train", "val", "test"], 5))
    swept = {"extends": "btg", "sweep": {"search.beam": [1, 50]}}
    own = {"systems": {"a": swept}, "tables": {"beams": {"systems": ["a"]}}}
    write(tmp_path / "config.yaml", yaml.dump(MINE | own))
    for arguments in (["check"], ["run", "beams"]):
        assert_refused(groundmt(*arguments, cwd=tmp_path, quickly=True), "`search` has no effect")
    assert not (tmp_path / "results").exists()
    other = groundmt("run", "results/mine/en-de/pairs/train.parquet", cwd=tmp_path, quickly=True)
    assert (other.returncode, "for other targets: System 'a@" in other.stderr) == (0, True)


def test_own_corpora_need_a_corpus(mistakes):
    text = corpus("source: en, target: de")
    assert "'demo' will run" in mistakes(text, {})[0]
    assert mistakes(text, {"corpus": "demo"}) == []


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("corpus: a\ntext: {split}.{lang}", [], r"config.yaml, line 2: not valid YAML .* quote"),
        ("# Nothing yet.", [], "config.yaml has no keys"),
        ("corpus: é".encode("latin-1"), [], "line 1: not UTF-8"),
        ("corpus: demo", ["--configfile", "absent.yaml"], "Cannot read absent.yaml"),
        ("corpus: demo", ["--config", "seeds=[1]", "report"], "not 'report'"),
    ],
)
def test_a_config_that_cannot_be_read_gets_a_message(tmp_path, command, text, options, message):
    write(tmp_path / "config.yaml", text)
    assert_refused(groundmt(command, "--directory", tmp_path, *options), message)


@pytest.mark.parametrize(
    ("system", "key"),
    [
        ("{start_from: ovc_t, network: {hidden: 64}}", "network.hidden"),
        ("{pretrained: t5, sweep: {network.state_dropout: [0.1]}}", "network.state_dropout"),
        ("{fine_tuning: {lora_rank: 4}}", "fine_tuning.lora_rank"),
    ],
)
def test_a_setting_that_the_start_of_a_training_leaves_idle(mistakes, system, key):
    (found,) = mistakes(f"systems: {{a: {system}}}")
    assert f"`{key}` has no effect" in found

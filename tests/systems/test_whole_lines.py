"""Lines of raw text, around made-up systems whose every output is known."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.lines.habits import learn_habits
from groundmt.corpus.text.casing import learn_casing
from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.translation import Translation
from groundmt.storage.model_folder import TEXT_RULES, ModelCard
from groundmt.storage.schemas.text import Pair
from groundmt.systems.opened import TranslationSystem
from groundmt.systems.translator import Translator

PLAIN = [
    ("A man is riding a bike.", "Ein Mann fährt ein Rad."),
    ("Two dogs play in the snow, near a new bike!", "Zwei Hunde spielen im Schnee!"),
    ("A man's 2 dogs (in NASA) play.", "Zwei Hunde spielen."),
    ("The man is the baker.", "Der Mann ist der Bäcker."),
] * 25
NAMED = [
    ("A man in Paris.", "Ein Mann in Paris."),
    ("A man in New York.", "Ein Mann in New York."),
    ("A man has 17 dogs.", "Ein Mann hat 17 Hunde."),
] * 5


def card_of(training):
    sides = [tokenize(lines, "raw", "en", "test") for lines in zip(*training, strict=True)]
    source, target = (learn_casing(side, language_of("en")) for side in sides)
    sides[0] = TextProcessor("raw", "en", source).read([line for line, _ in training], "test")
    pairs = [Pair("", "train", None, *both, []) for both in zip(*sides, strict=True)]
    return ModelCard(
        **{"kind": "made up", "source": "en", "target": "de", "tokenizer": "raw"},
        text_rules=TEXT_RULES,
        casing={"source": source, "target": target},
        habits=learn_habits(pairs, len(pairs), language_of("en"), capitalized=True),
    )


CARD, NAMED_CARD = card_of(PLAIN), card_of(PLAIN + NAMED)


class MadeUp(TranslationSystem):
    """Each function of a sentence's tokens gives one translation, which loses 1 a token."""

    can_force = True

    def __init__(self, card, *functions):
        self.card, self.functions, self.given, self.scenes = card, functions, [], []

    def _translate(self, sentences, scenes, nbest):
        self.given += map(" ".join, sentences)
        self.scenes += scenes
        for tokens in sentences:
            yield self.force([], [], [function(tokens) for function in self.functions])

    def force(self, sentences, scenes, targets):
        return [Translation(t, -len(t), {"letters": len("".join(t))}) for t in targets]


def translated(line, function=list, card=CARD, **options):
    """The translation of a line, and what the system was given for it."""
    system = MadeUp(card, function)
    return Translator(system, False, **options).translate([line])[0], system.given


def saying(text):
    return lambda _: text.split()


@pytest.mark.parametrize(
    ("line", "ordinary"),
    [
        ("A MAN IS RIDING A BIKE.", "a man is riding a bike ￭."),
        ("TWO DOGS PLAY IN NASA!", "Two dogs play in NASA ￭!"),
        ("A Man Is Riding A Bike.", "a man is riding a bike ￭."),
        ("Two Dogs Play in the Snow", "Two dogs play in the snow"),
        ("A man is RIDING a bike.", "a man is riding a bike ￭."),
        ("THE MAN IS XAVER.", "the man is XAVER ￭."),
        ("Xaver A", "Xaver A"),
        ("The man is Baker.", "the man is Baker ￭."),
        ("A man rides near New Bike.", "a man rides near New Bike ￭."),
    ],
)
def test_capitals_and_titles_are_given_in_their_ordinary_form(line, ordinary):
    assert translated(line)[1] == [ordinary]


@pytest.mark.parametrize(
    "sentences",
    [
        "A man is riding a bike.|Two dogs play in the snow.",
        'A man said "Stop."|"The dogs play!"|Is it snow? 😀|A BIKE IS NEW.',
        "<b>A man is here.</b>|(The dogs play.)|65 dogs play.",
        "Dr. Baker met Mr. J. Snow in the U.S. Army, e.g. at No. 5 (really!), Sir.",
        "A man... The dogs play. and so on.Then not.",
        "The man is a con.|The dogs play.",
        '"Is it snow?", Tom asked.',
    ],
)
def test_each_sentence_of_a_line_is_translated_as_it_is_alone(sentences):
    def backwards(tokens):
        return [token.strip("￭") for token in reversed(tokens)]

    outputs, given = zip(
        *(translated(each, backwards) for each in sentences.split("|")), strict=True
    )
    assert [len(each) for each in given] == [1] * len(given)
    whole = translated(sentences.replace("|", " "), backwards)
    assert whole == (" ".join(outputs), [sentence for (sentence,) in given])


def test_a_line_stays_whole_if_the_training_lines_were_like_that():
    card = card_of([*PLAIN, *[("A man is here. Two dogs play.", "Ein Mann. Zwei Hunde.")] * 15])
    assert translated("A man. The dogs.", card=card)[1] == ["a man ￭. The dogs ￭."]


def test_thai_sentences_have_a_space_between_them():
    card = CARD.model_copy(update={"target": "th"})
    assert translated("A man. The dogs.", saying("ฉัน ชอบ"), card)[0] == "ฉันชอบ ฉันชอบ"


def test_each_sentence_sees_its_lines_picture():
    system = MadeUp(CARD, list)
    lines = Translator(system, False).lines
    list(lines.translate(tokenize(["A man. A bike.", "", "A dog."], "raw", "en", ""), [1, 2, 3]))
    assert system.scenes == [1, 1, 3]


def test_the_list_of_a_line_has_its_sentences_best_combinations_and_forcing_gives_their_scores():
    system = MadeUp(NAMED_CARD, list, lambda t: ["so", *t], lambda t: ["so", "so", "so", *t])
    lines = Translator(system, False).lines
    (line,) = tokenize(["a man in XK-455. A bike 😀."], "raw", "en", "test")
    (found,) = lines.translate([line], nbest=4)
    assert [each.score for each in found] == [-8, -9, -9, -10]
    assert found[-1].text == "so a man in XK-455 ￭. So a bike 😀 ￭."
    assert lines.force([line] * 4, [], [each.tokens for each in found]) == found


@pytest.mark.parametrize(
    ("line", "output", "expected"),
    [
        ("65 cm, model XK-455", "42 cm ￭, Modell XK-47", "65 cm, Modell XK-455"),
        (
            "A man is at dog@example.org.",
            "ein Mann ist bei ￭.",
            "Ein Mann ist bei dog@example.org.",
        ),
        ("A <b>new</b> bike 😀.", "ein neues Rad ￭.", "Ein <b>neues</b> Rad 😀."),
        ("A bike. 😀", "ein Rad ￭.", "Ein Rad. 😀"),
        ("%s is a bike (→).", "ist ein Rad (￭ ￭) ￭.", "%s ist ein Rad (→)."),
        ("A man in Москва plays?", "ein Mann in spielt ￭.", "Ein Mann in Москва spielt?"),
        ("A %s is %d", "%d ist ein %s %s", "%s ist ein %d"),
        ("A %1$s is %2$d", "%2$d ist ein %1$s", "%2$d ist ein %1$s"),
        ("The man is 65", "der 65-jährige Mann", "Der 65-jährige Mann"),
        ("The 19th is 19", "der 19 ￭. ist 19 19", "Der 19. ist 19"),
        ("The 65 is", "der￭ ￭x ￭.", "Der 65 x."),
        ("A a.org is", "ein a.org ￭-￭ Rad", "Ein a.org -Rad"),
        ("https://example.org, 😀!", "nichts", "https://example.org, 😀!"),
        ("2 dogs, 3rd, 1990s, 1,000 cafés", "zwei Hunde", "Zwei Hunde"),
    ],
)
def test_what_a_network_loses_or_garbles_is_put_right(line, output, expected):
    assert translated(line, saying(output))[0] == expected


def test_a_network_is_given_words_that_it_has_learned_to_copy():
    line, output = "A man in XK-455 has 65 dogs 😀.", "17 Hunde hat ein Paris-Mann Paris ￭."
    assert translated(line, saying(output), NAMED_CARD) == (
        "65 Hunde hat ein XK-455-Mann 😀.",
        ["a man in Paris has 17 dogs ￭."],
    )
    assert translated("in a.org", saying("Paris-Mann"), NAMED_CARD)[0] == "a.org Mann"
    assert translated("Paris has %s", card=NAMED_CARD) == ("Paris has %s", ["Paris has 17"])


def test_a_stand_in_may_be_translated_and_is_not_used_beside_a_word_that_gives_the_same():
    card = card_of([*PLAIN, *[("The 4 men", "Vier Mann"), ("The four dogs", "Die vier Hunde")] * 5])
    assert translated("The 65 men", saying("Vier Mann"), card) == ("65 Mann", ["the 4 men"])
    assert translated("four of 65", saying("vier von"), card) == ("Vier von 65", ["four of"])


def test_a_mended_translation_has_the_score_that_forcing_gives_it():
    lines = Translator(MadeUp(NAMED_CARD, saying("ein Rad")), False).lines
    ((found,),) = lines.translate([["a", "XK-455"]])
    assert (found.text, found.score) == ("ein XK-455 Rad", -3)
    assert lines.force([["a", "XK-455"]], [], [found.tokens]) == [found]
    assert [lines.force([["%s"]], [], [["%s"]])] == [*lines.translate([["%s"]])]


def test_protection_can_be_turned_off():
    assert translated("A XK-455", saying("ein Rad"), protect=False) == ("Ein Rad", ["a XK-455"])


SPANS = ["https://a.org/dog?b=1", "%s", "<b>", "</b>", "XK-455", "65", "17", "😀", "→", "@dog"]


@given(
    st.lists(st.sampled_from([*SPANS, "man", "Paris", ",", "bike."]), max_size=12),
    st.sampled_from([CARD, NAMED_CARD]),
    st.booleans(),
    st.integers(0, 1000),
)
def test_however_weak_a_system_is_each_span_comes_out_as_often_as_it_went_in(
    words, card, copies_unknown_words, seed
):
    def babble(tokens):
        pool = [*tokens, "Hund", "42", "%d", ","]
        return Random(seed).choices([token.strip("￭") for token in pool], k=seed % 9)

    system = MadeUp(card, babble)
    system.copies_unknown_words = copies_unknown_words
    (output,) = Translator(system, False).translate([" ".join(words)])
    found = [word for word in output.split() if word in SPANS]
    assert Counter(found) == Counter(word for word in words if word in SPANS)
    assert [w for w in found if "<" in w] == [w for w in words if "<" in w]

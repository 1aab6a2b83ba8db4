import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FakeModelClient, read_expected_values

from endow_exp import repair, wer
from endow_exp.cleaner.fillers import FillerCleaner
from endow_exp.cleaner.glossary import GlossaryCleaner
from endow_exp.cleaner.llm import LLMCleaner
from endow_exp.cleaner.oracle import RandomCleaner, WordTypeCleaner
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Completion
from endow_exp.text.alignment import align_tokens, apply_repairs
from endow_exp.text.tagging import TaggedText, Tagger

WORD_TYPES_BY_TECHNIQUE = {"noun": "nouns", "verb": "verbs", "adj": "adjs", "adv": "advs", "named_entity": "ents"}
tagged_texts = st.lists(
    st.tuples(st.sampled_from(["a ", "b ", "c ", "B ", ", "]), st.sampled_from([1, 2, 16])), max_size=9
).map(lambda pairs: TaggedText([token for token, _ in pairs], [word_type for _, word_type in pairs]))


@pytest.mark.shared
def test_repairs_match_the_authors_for_each_word_type():
    for case in read_expected_values("cleaning")["cases"]:
        for technique, expected in case.get("cleaned_after_collapsing_whitespace", case["cleaned"]).items():
            actual = repair(case["reference"], case["hypothesis"], WORD_TYPES_BY_TECHNIQUE.get(technique, technique))
            assert "".join(actual.split()) == "".join(expected.split()), (case["id"], technique)


def test_repair_preserves_spacing_of_clitics_and_punctuation():
    reference = "I can't find Anna's keys, can you?"
    assert repair(reference, "I can't find Anna's cheese, can you?", "nouns") == reference
    assert wer([reference], [repair(reference, "I can find Anna's keys, can you?", "advs")]) == 0


def test_hypothesis_without_repairs_is_unchanged():
    assert repair("The cat sat.", "  the cat  sat ", "verbs") == "  the cat  sat "


def test_unknown_word_type_is_rejected():
    with pytest.raises(EndowError, match="unknown word type noun"):
        repair("a", "b", "noun")


def test_another_language_uses_universal_tags():
    assert repair("Der Hund schläft.", "Der Mund läuft.", "nouns", "de_core_news_sm") == "Der Hund läuft."
    assert Tagger("de_core_news_sm").get_supported_languages() == {"de"}


@given(tagged_texts.filter(lambda text: text.tokens), tagged_texts)
def test_repairing_everything_gives_the_reference_and_nothing_the_hypothesis(reference, hypothesis):
    edits = align_tokens(reference, hypothesis)
    assert apply_repairs(reference, hypothesis, edits, set(edits)).split() == "".join(reference.tokens).split()
    assert apply_repairs(reference, hypothesis, edits, set()).split() == "".join(hypothesis.tokens).split()


@given(st.lists(st.tuples(tagged_texts, tagged_texts), max_size=6))
def test_random_cleaner_repairs_as_many_edits_as_the_word_type_cleaner(pairs):
    errors = [align_tokens(*pair) for pair in pairs]
    counts = [
        sorted(edit.cosmetic for repairs in cleaner.choose(errors, "0dB") for edit in repairs)
        for cleaner in (WordTypeCleaner("nouns"), RandomCleaner("nouns"))
    ]
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("Um, I I think so.", "I think so."),
        ("we went to, we went to Rome", "we went to Rome"),
        ("Uh-huh, the umbrella.", "Uh-huh, the umbrella."),
        ("No. No.", "No. No."),
    ],
)
def test_filler_cleaner_removes_fillers_and_repetitions(hypothesis, expected):
    assert FillerCleaner(["um", "uh"]).clean([hypothesis]) == [expected]


def test_glossary_cleaner_replaces_only_fuzzy_matches(tmp_path):
    (tmp_path / "terms.txt").write_text("Kubernetes\n\nAshbourne\nAWS\n")
    hypotheses = ["We run cuber netes in ash bourne.", "The laws of aws.", "Nothing to see."]
    expected = ["We run Kubernetes in Ashbourne.", "The laws of AWS.", "Nothing to see."]
    assert GlossaryCleaner(str(tmp_path / "terms.txt")).clean(hypotheses) == expected


def test_llm_cleaner_keeps_the_input_if_the_completion_is_withheld():
    model = FakeModelClient(
        lambda prompt: Completion("", "filtered") if "rude" in prompt.suffix else "Here it is:\nclean\nDone!"
    )
    assert LLMCleaner("Fix: {text}").rewrite(["rude", "dirty", "..."], model) == ["rude", "clean", "..."]


def test_llm_cleaner_discards_reasoning_and_truncated_lines():
    completions = {
        "too tickets": Completion('<think>\nA number.\n</think>\n"two tickets"'),
        "by milk": Completion("<think>Perhaps", "truncated"),
        "sea you on Monday": Completion("see you", "truncated"),
        "um": Completion(""),
        "uh": Completion("Output:"),
    }
    cleaned = LLMCleaner("Fix: {text}").rewrite(
        list(completions), FakeModelClient(lambda prompt: completions[prompt.suffix])
    )
    assert cleaned == ["two tickets", "by milk", "sea you on Monday", "", ""]

import pytest
from hypothesis import given
from support import SHARED
from support.treebanks import dependency_trees

from endow_exp.task.disfluency.flags import compute_flags
from endow_exp.task.disfluency.matching import match_output
from endow_exp.task.disfluency.treebank import read_treebank
from endow_exp.task.disfluency.turns import Token, Turn


def assert_gold_and_input_match_exactly(turn):
    assert match_output(turn.tokens, turn.gold) == ([not token.flags for token in turn.tokens], []), turn.text
    assert match_output(turn.tokens, turn.text) == ([True] * len(turn.tokens), []), turn.text


@pytest.mark.shared
@pytest.mark.parametrize("name", ["sl_sst-ud-test.conllu", "gum-spoken", "fr_rhapsodie-ud-test.conllu"])
def test_gold_and_input_match_exactly_in_real_treebanks(name):
    path = SHARED / "data/ud" / name
    for file in sorted(path.glob("*.conllu")) or [path]:
        for turn in read_treebank(file, lambda relation, form: relation.startswith("discourse")):
            assert_gold_and_input_match_exactly(turn)


@given(dependency_trees())
def test_gold_and_input_match_exactly_in_any_tree(tree):
    tokens, heads, relations = tree
    flags_by_word = compute_flags(heads, relations, [relation == "discourse" for relation in relations], "")
    flagged_tokens = [token._replace(flags=flags) for token, flags in zip(tokens, flags_by_word, strict=True)]
    assert_gold_and_input_match_exactly(Turn("", "", tuple(flagged_tokens)))


def test_gold_and_input_match_exactly_in_a_long_turn():
    tokens = [Token(f"w{index % 50}", "", ("reparandum",) if index % 7 == 0 else ()) for index in range(2000)]
    assert_gold_and_input_match_exactly(Turn("", "", tuple(tokens)))


def test_repeated_word_is_aligned_to_its_fluent_occurrence():
    tokens = [Token("To", "", ("reparandum",)), Token("...", "", ("discourse",)), Token("to", ""), Token("ja", "")]
    assert match_output(tokens, "To ja").keep_mask == [False, False, True, True]


def test_novel_words_are_listed_with_their_positions():
    tokens = [Token("to", ""), Token("ja", "")]
    assert match_output(tokens, "Sure: To ja, pani").novel_words == [(0, "sure"), (2, "pani")]

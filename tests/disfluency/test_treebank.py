import json
from collections import Counter

import pytest
from hypothesis import given
from support import SHARED
from support.treebanks import dependency_trees, format_sentence

from endow_exp.task.disfluency.flags import compute_flags
from endow_exp.task.disfluency.json_format import read_json_turns
from endow_exp.task.disfluency.treebank import read_treebank

# The tree of the disfluency paper's Figure 1 (Wróblewska), with the labels of its Appendix A.
APPENDIX_WORDS = [
    ("To", 3, "advmod:emph", "restart"),
    ("niech", 3, "aux:imp", "restart"),
    ("pani", 0, "root", "restart"),
    ("...", 3, "discourse", "discourse restart"),
    ("to", 7, "reparandum", "reparandum"),
    ("...", 5, "discourse", "discourse reparandum"),
    ("to", 10, "advmod:emph", ""),
    ("ja", 10, "nsubj", ""),
    ("pani", 10, "iobj", ""),
    ("podam", 3, "parataxis:restart", ""),
    ("maila", 10, "obj", ""),
    (",", 17, "punct", ""),
    ("(yy)", 17, "discourse", "discourse"),
    ("a", 17, "cc", ""),
    ("pani", 17, "nsubj", ""),
    ("mi", 17, "iobj", ""),
    ("prześle", 10, "conj", ""),
    ("szczegóły", 17, "obj", ""),
]


def load_turns(endow, *overrides):
    return [json.loads(line) for line in endow("data", *overrides).out.splitlines()]


def list_flags(token):
    return [flag for flag, is_set in (token["speech_type"] or {}).items() if is_set]


@pytest.fixture
def appendix_turn(endow, working_directory):
    (working_directory / "appendix.conllu").write_text(format_sentence(APPENDIX_WORDS))
    (turn,) = load_turns(endow, "task=disfluency", "task.path=appendix.conllu")
    return turn


def test_appendix_example_has_the_published_labels(appendix_turn):
    tokens = appendix_turn["tokens"]
    assert [" ".join(list_flags(token)) for token in tokens.values()] == [label for *_, label in APPENDIX_WORDS]
    assert tokens["7"] == {"token": "to", "status": True, "speech_type": None, "dep_type": "advmod:emph"}


def test_json_format_round_trips_with_sorted_keys(endow, working_directory, appendix_turn):
    path = working_directory / "paper.json"
    path.write_text(json.dumps({"call_1": {"4": appendix_turn["tokens"]}}, sort_keys=True))
    (turn,) = read_json_turns(path)
    assert (turn.conversation, turn.id) == ("call_1", "4")
    assert turn.gold == "to ja pani podam maila , a pani mi prześle szczegóły"
    assert load_turns(endow, "task=disfluency", "task.path=paper.json")[0]["tokens"] == appendix_turn["tokens"]


@pytest.mark.shared
def test_sst_has_the_expected_token_and_flag_counts(endow):
    turns = load_turns(endow, "task=disfluency_sst", f"task.path={SHARED}/data/ud/sl_sst-ud-test.conllu")
    tokens = [token for turn in turns for token in turn["tokens"].values()]
    flag_counts = Counter(flag for token in tokens for flag in list_flags(token))
    assert (len(tokens), sum(not token["status"] for token in tokens)) == (11443, 1733)
    assert flag_counts == {"discourse": 1250, "reparandum": 353, "restart": 155}


@given(dependency_trees())
def test_flags_match_their_subtree_definition(tree):
    _, heads, relations = tree

    def get_subtree(word_id):
        child_ids = [child_id for child_id, head_id in enumerate(heads, 1) if head_id == word_id]
        return {word_id}.union(*map(get_subtree, child_ids))

    expected = {"discourse": set(), "reparandum": set(), "restart": set()}
    restart_subtrees_by_head = {}
    for word_id, (head_id, relation) in enumerate(zip(heads, relations, strict=True), 1):
        if relation in ("discourse", "reparandum"):
            expected[relation] |= get_subtree(word_id)
        elif relation == "parataxis:restart" and head_id != 0:
            restart_subtrees_by_head.setdefault(head_id, set()).update(get_subtree(word_id))
    for head_id, restart_subtrees in restart_subtrees_by_head.items():
        expected["restart"] |= get_subtree(head_id) - restart_subtrees

    flags_by_word = compute_flags(heads, relations, [relation == "discourse" for relation in relations], "")
    for flag, expected_ids in expected.items():
        assert {word_id for word_id, flags in enumerate(flags_by_word, 1) if flag in flags} == expected_ids


def test_sentences_of_one_speaker_form_a_turn_without_ranges_and_empty_nodes(tmp_path):
    multiword_range = "# speaker = A\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n"
    empty_node = "\n1.1\test\t_\t_\t_\t_\t_\t_\t0:root\t_\n\n"
    sentences = [
        multiword_range + format_sentence([("de", 2, "case"), ("le", 0, "root")]),
        format_sentence([("vin", 0, "root")], "speaker = A").rstrip() + empty_node,
        format_sentence([("oui", 0, "root")], "speaker = B"),
    ]
    (tmp_path / "talk.conllu").write_text("".join(sentences))
    turns = read_treebank(tmp_path / "talk.conllu", lambda relation, form: False)
    assert [(turn.text, len(turn.tokens)) for turn in turns] == [("du vin", 3), ("oui", 1)]


@pytest.mark.parametrize(
    "comments",
    [
        ["sent_id = story_2020_bus_1", "sent_id = story_2020_bus_2bis", "sent_id = story_2020_park_1"],
        ["sent_id = tape-a__9", "sent_id = tape-a__10", "sent_id = tape-b__1"],
        ["sent_id = T1.s1", "sent_id = T1.s2", "sent_id = T2.s1"],
        ["sent_id = T1-1", "sent_id = T1-2", "sent_id = T2-1"],
        ["sound_url = bus.mp3", "sound_url = bus.mp3", "sound_url = park.mp3"],
    ],
)
def test_conversations_are_inferred_without_newdoc(tmp_path, comments):
    path = tmp_path / "corpus.conllu"
    path.write_text("".join(format_sentence([("yes", 0, "root")], comment, "speaker = A") for comment in comments))
    turns = read_treebank(path, lambda relation, form: False)
    assert [turn.text for turn in turns] == ["yes yes", "yes"]
    assert turns[0].conversation != turns[1].conversation


@pytest.mark.parametrize(
    ("words", "expected_message"),
    [
        ([("a", 2, "obj"), ("b", 1, "obj")], "bad.conllu, sentence s9: the heads above token 1 form a cycle"),
        ([("a", 0, "root"), ("b", 7, "obj")], "bad.conllu, sentence s9: the head of token 2 is missing"),
        ([("a", "_", "root")], "bad.conllu, sentence s9: the head of token 1 is missing"),
        ([("eee", 0, "discourse:filler")], "use task=disfluency_sst"),
    ],
)
def test_invalid_tree_is_reported(endow, working_directory, words, expected_message):
    (working_directory / "bad.conllu").write_text(format_sentence(words, "sent_id = s9"))
    endow("data", "task=disfluency", "task.path=bad.conllu", fails=expected_message)

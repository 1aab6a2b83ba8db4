import json
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from support.treebanks import format_sentence

from endow_exp.task.datasets.tabular import TabularClassificationTask
from endow_exp.task.sampling import sample_indices

SORTED_ROWS = [
    f"{label} {number},{label}" for label, count in [("a", 50), ("b", 30), ("c", 20)] for number in range(count)
]


def load_texts(path, rows, **settings):
    path.write_text("\n".join(["text,label", *rows]))
    return TabularClassificationTask(path=str(path), prompt="{text}", max_tokens=5, **settings).dataset.reference


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=30), st.integers(1, 35), st.integers(0, 9), st.randoms())
def test_samples_are_nested_and_independent_of_input_order(strata, size, seed, rng):
    keys = [f"key {index}" for index in range(len(strata))]
    indices = sample_indices(keys, strata, size, seed)
    assert indices == sorted(set(indices))
    assert len(indices) == min(size, len(keys))
    assert set(indices) <= set(sample_indices(keys, strata, size + 1, seed))
    order = rng.sample(range(len(keys)), len(keys))
    shuffled = sample_indices([keys[index] for index in order], [strata[index] for index in order], size, seed)
    assert sorted(order[index] for index in shuffled) == indices


def test_a_sample_of_a_sorted_file_has_its_label_proportions(tmp_path):
    path = tmp_path / "data.csv"
    texts = load_texts(path, SORTED_ROWS, limit=10)
    assert Counter(text[0] for text in texts) == {"a": 5, "b": 3, "c": 2}
    assert load_texts(path, SORTED_ROWS[::-1], limit=10) == texts[::-1]
    assert load_texts(path, SORTED_ROWS, limit=10, seed=1) != texts
    assert load_texts(path, SORTED_ROWS, limit=2, sampling="first") == ["a 0", "a 1"]


def test_disfluency_task_samples_whole_conversations(endow, working_directory):
    sentence_ids = [f"talk_{talk}_{number}" for talk in "abcdefgh" for number in (1, 2)]
    sentences = [format_sentence([("ja", 0, "root")], f"sent_id = {sentence_id}") for sentence_id in sentence_ids]
    (working_directory / "talks.conllu").write_text("".join(sentences))

    def count_turns(*overrides):
        output = endow("data", "task=disfluency", "task.path=talks.conllu", "task.limit=3", *overrides).out
        return Counter(json.loads(line)["conversation"] for line in output.splitlines())

    first_counts = count_turns("task.sampling=first")
    random_counts = count_turns()
    assert first_counts == {"talk_a": 2, "talk_b": 2, "talk_c": 2}
    assert list(random_counts.values()) == [2, 2, 2]
    assert random_counts != first_counts
    assert random_counts != count_turns("seed=1")


def test_unknown_sampling_method_is_rejected(endow):
    endow("data", "task=disfluency", "task.sampling=last", fails="task.sampling")

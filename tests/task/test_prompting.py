import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLAN, FakeModelClient

from endow_exp.core.dataset import Conversation, ConversationTranscript, Instance, Utterance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, Completion
from endow_exp.model.base import LanguageModel
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.task.datasets.tabular import TabularClassificationTask, TabularQATask, TabularSummarizationTask
from endow_exp.task.question_answering import parse_chunk_completions
from endow_exp.text.label_parser import LabelParser
from endow_exp.text.template import fill_template

PROMPT_SETTINGS = {"prompt": "{transcript} | {question}", "max_tokens": 10}


class WordCountingModel(LanguageModel):
    """Counts one token for each word."""

    def __init__(self, context):
        self.context = context

    def count(self, texts):
        return [len(text.split()) for text in texts]

    def prompt_room(self, reply_tokens):
        return self.context - reply_tokens

    def reply(self, prompts):
        raise AssertionError("validation must not generate completions")


def build_transcript(texts):
    utterances = tuple(Utterance(index, "A", text) for index, text in enumerate(texts))
    return ConversationTranscript(Conversation("c", utterances, (Instance("i", ("gold",), "why"),)), texts)


@given(st.lists(st.integers(1, 150), min_size=1, max_size=12), st.integers(50, 200))
def test_chunks_fit_the_context_and_preserve_all_words(word_counts, context):
    texts = [" ".join(f"w{turn}x{word}" for word in range(length)) for turn, length in enumerate(word_counts)]
    model = FakeModelClient(lambda prompt: "yes", context)
    TabularQATask(**PROMPT_SETTINGS).predict_answers([build_transcript(texts)], model)
    prompted_words = [
        word for prompt in model.prompts for word in prompt.text.split() if word not in ("A:", "|", "why")
    ]
    assert prompted_words == " ".join(texts).split()
    assert max(model.count([prompt.text for prompt in model.prompts])) <= context - 10


def test_summaries_are_merged_until_one_remains():
    model = FakeModelClient(lambda prompt: " ".join(["note"] * prompt.max_tokens), context=60)
    task = TabularSummarizationTask(**PROMPT_SETTINGS, merge_prompt="merge {answers} | {question}")
    ((answer,),) = task.predict_answers([build_transcript(["some words here and there"] * 200)], model)
    merge_prompts = [prompt for prompt in model.prompts if prompt.text.startswith("merge")]
    assert answer.text.split() == ["note"] * 10
    assert sum(prompt.text.count("- note") for prompt in merge_prompts) == len(model.prompts) - 1
    assert max(model.count([prompt.text for prompt in model.prompts])) <= 50


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        (["Unanswerable.", "in the old barn", "the barn"], Answer("the barn")),
        (["unanswerable", "It is unanswerable"], Answer("unanswerable")),
        ([""], Answer("", "unparsed")),
        (["the barn", Completion("", "filtered")], Answer("the barn")),
        (["N/A", "None", "Not stated.", "the old barn"], Answer("the old barn")),
        (["N/A", "None"], Answer("None")),
        (["N/A", Completion("", "filtered")], Answer("", "filtered")),
        (["N/A", Completion("<think>The barn", "truncated")], Answer("", "truncated", True)),
    ],
)
def test_shortest_valid_chunk_answer_is_selected(outputs, expected):
    completions = [output if isinstance(output, Completion) else Completion(output) for output in outputs]
    assert parse_chunk_completions(completions) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes/No question.", Answer("qy")),
        ("a question, I think", Answer("q")),
        ("%", Answer("%")),
        ("hmm", Answer("hmm", "unparsed")),
    ],
)
def test_label_is_parsed_from_completion(text, expected):
    parser = LabelParser({"q": "question", "qy": "yes-no question", "%": "abandoned"})
    assert parser.parse(Completion(text)) == expected


def test_placeholder_in_a_transcript_is_not_expanded():
    assert fill_template("{transcript} {question}", transcript="{question}", question="why") == "{question} why"


def build_classifier(directory, label_count, **settings):
    path = directory / "labels.csv"
    path.write_text("text,label\n" + "".join(f"hello,card_payment_issue_{index}\n" for index in range(label_count)))
    return TabularClassificationTask(path=str(path), prompt="{labels}\n{text}", max_tokens=8, **settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, ("card_payment_issue_0", "lost card")), ({"decoding": "free"}, ())],
)
def test_classification_passes_label_names_as_choices(tmp_path, settings, expected):
    task = build_classifier(tmp_path, 2, labels={"card_payment_issue_1": "lost card"}, **settings)
    model = FakeModelClient(lambda prompt: "lost card")
    answers = task.predict_answers(task.dataset.split_by_conversation(task.dataset.reference), model)
    assert answers == [[Answer("card_payment_issue_1")]] * 2
    assert {prompt.choices for prompt in model.prompts} == {expected}


def test_check_model_rejects_labels_that_exceed_the_context(tmp_path):
    model = HuggingFaceModel(FLAN)
    build_classifier(tmp_path, 3).check_model(model)
    assert "_tokenizer" not in vars(model)
    build_classifier(tmp_path, 30).check_model(model)
    with pytest.raises(EndowError, match=r"77 labels.*allows 510"):
        build_classifier(tmp_path, 77).check_model(model)


def test_check_model_rejects_a_question_that_fills_the_context(tmp_path):
    (tmp_path / "calls.csv").write_text("text\nhello\n")
    (tmp_path / "questions.csv").write_text(f"question,answer\n{'why ' * 80},because\n")
    task = TabularQATask(**PROMPT_SETTINGS, path=str(tmp_path / "calls.csv"), questions=str(tmp_path / "questions.csv"))
    task.check_model(WordCountingModel(context=200))
    with pytest.raises(EndowError, match="longest question has 81 tokens, but at most 66 fit"):
        task.check_model(WordCountingModel(context=100))


def test_reasoning_is_removed_before_summaries_are_merged():
    model = FakeModelClient(
        lambda prompt: Completion("<think>secret</think>**Summary:** note", "truncated"), context=60
    )
    task = TabularSummarizationTask(**PROMPT_SETTINGS, merge_prompt="merge {answers} | {question}")
    assert task.predict_answers([build_transcript(["some words here and there"] * 30)], model) == [
        [Answer("note", "ok", True)]
    ]
    assert not any("secret" in prompt.text for prompt in model.prompts)

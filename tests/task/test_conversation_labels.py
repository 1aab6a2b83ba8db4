import pytest
from support import FakeModelClient
from support.tasks import load_task_and_metric, predict_references

from endow_exp.core.errors import EndowError

CALLS = "conversation,speaker,text,label\na,Agent,Hello,card\na,Caller,I lost it,Card\nb,Caller,I owe you,bill\n"


def load_task(tmp_path, table, *overrides):
    (tmp_path / "calls.csv").write_text(table)
    return load_task_and_metric("task=classify", f"task.path={tmp_path / 'calls.csv'}", *overrides)[0]


@pytest.mark.parametrize("table", [CALLS, CALLS.replace(",Card", ",")])
def test_labels_that_may_belong_to_conversations_require_a_unit(tmp_path, table):
    with pytest.raises(EndowError, match=r"set task\.unit=conversation"):
        _ = load_task(tmp_path, table).dataset
    dataset = load_task(tmp_path, table, "task.unit=conversation").dataset
    assert [instance.references for instance in dataset.instances] == [("card",), ("bill",)]


def test_the_utterance_unit_scores_each_turn_under_the_default_identity(tmp_path):
    task = load_task(tmp_path, CALLS, "task.unit=utterance")
    assert len(task.dataset.instances) == 3
    assert task.cache_identity == load_task(tmp_path, CALLS).cache_identity


def test_conflicting_labels_of_a_conversation_are_rejected(tmp_path):
    with pytest.raises(EndowError, match="row 3: label is 'bill', but 'card' earlier"):
        _ = load_task(tmp_path, CALLS.replace("Card", "bill"), "task.unit=conversation").dataset


def test_a_gold_table_labels_a_directory_of_transcripts(tmp_path):
    (tmp_path / "calls").mkdir()
    for name in ("a", "b"):
        (tmp_path / "calls" / f"{name}.txt").write_text("Hello there")
    gold = tmp_path / "gold.csv"
    gold.write_text("Conversation;Label;Region\nb.wav;bill;north\na;card;south\n")
    overrides = "task=classify", f"task.path={tmp_path / 'calls'}", f"task.gold={gold}"
    first, second = load_task_and_metric(*overrides)[0].dataset.conversations
    assert (first.instances[0].references, second.metadata) == (("card",), {"Region": "north"})
    gold.write_text("conversation,label\na,card\n")
    with pytest.raises(EndowError, match="no row for conversation 'b'"):
        _ = load_task_and_metric(*overrides)[0].dataset


def test_a_long_conversation_is_read_whole_and_its_chunks_vote(tmp_path):
    rows = [f"a,Caller,turn{index} {'lost' if index > 60 else 'owe'} it,card" for index in range(300)]
    task = load_task(tmp_path, "\n".join([CALLS, *rows]), "task.unit=conversation")
    model = FakeModelClient(lambda prompt: "bill" if "owe" in prompt.text else "card", context=200)
    assert [answer.text for answer in predict_references(task, model)] == ["card", "bill"]
    assert max(model.count([prompt.text for prompt in model.prompts])) <= model.prompt_room(task.max_tokens)
    assert {f"turn{index}" for index in range(300)} <= {
        word for prompt in model.prompts for word in prompt.text.split()
    }

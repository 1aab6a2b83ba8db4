from support import FakeModelClient

from endow_exp.core.generation import Answer
from endow_exp.task.disfluency.json_protocol import JsonProtocol


def test_failed_batch_is_counted_and_its_turns_are_retried_separately():
    completions_by_prompt = {
        '["a", "b"]': '["a"]',
        '["c", "d"]': 'Sure!\n```json\n["C", "D"]\n```',
        '["a"]': '["A"]',
        '["b"]': "[oops",
    }
    model = FakeModelClient(lambda prompt: completions_by_prompt[prompt.text])
    protocol = JsonProtocol("{text}", [], turns_per_prompt=2)
    answers = protocol.rewrite_with_status(["a", "b", "c", "d"], model)
    assert answers == [Answer("A"), Answer("", "unparsed"), Answer("C"), Answer("D")]
    assert protocol.error_counts == {"wrong_count": 1, "invalid_json": 1}
    assert [prompt.text for prompt in model.prompts] == list(completions_by_prompt)

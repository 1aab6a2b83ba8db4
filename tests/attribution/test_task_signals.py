"""The inputs of attribution that come from real models: likelihoods and names."""

import pytest
from support import FLAN, SMOLLM

from endow_exp.core.generation import Prompt
from endow_exp.model.huggingface import HuggingFaceModel
from endow_exp.pipeline.explanation.vocabulary import find_names
from endow_exp.text.tagging import Tagger


@pytest.mark.parametrize("name", [FLAN, SMOLLM])
def test_the_gold_answer_is_likelier_after_its_repair(name):
    prompts = [Prompt("", f"Anna lives in {city}. Where does Anna live?", 8) for city in ("Oslo", "a slow")]
    repaired, unrepaired = HuggingFaceModel(name).compute_log_likelihoods([(prompt, "Oslo") for prompt in prompts])
    assert unrepaired + 2 < repaired < 0


def test_a_name_is_one_entity_in_every_utterance(cache):
    texts = ["I flew to the United States on Monday.", "She works in the United States.", "united states"]
    names = [
        [text[start:end] for start, end, _ in entities]
        for text, entities in zip(texts, find_names(texts, Tagger(), cache), strict=True)
    ]
    assert names == [["United States"], ["United States"], ["united states"]]

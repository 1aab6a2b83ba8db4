"""Readable names for variants that differ in some settings."""

from hypothesis import given
from hypothesis import strategies as st

from endow_exp.analysis.setting_differences import describe_differences

PROMPT = "Read the call and answer {}with a few words.\n{{transcript}}\nQuestion: {{question}}"


def test_only_differing_settings_are_named():
    variants = [{"name": "t5", "temperature": 0}, {"name": "t5", "temperature": 0.7}]
    assert describe_differences(variants) == ["temperature=0", "temperature=0.7"]


def test_prompts_are_named_by_their_differing_words():
    variants = [{"prompt": PROMPT.format(words)} for words in ("politely ", "like a pirate ")]
    assert describe_differences(variants) == ['prompt "politely"', 'prompt "like a pirate"']


def test_a_shortened_prompt_is_named_by_what_it_lacks():
    variants = [{"prompt": PROMPT.format(words)} for words in ("", "step by step ")]
    assert describe_differences(variants) == ['prompt without "step by step"', 'prompt "step by step"']


@given(st.lists(st.text("xy \n", max_size=30), min_size=2, max_size=4, unique=True))
def test_distinct_prompts_have_distinct_names(insertions):
    assert len(set(describe_differences([{"prompt": PROMPT.format(text)} for text in insertions]))) == len(insertions)

import json

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from endow_exp.core.dataset import UNANSWERABLE
from endow_exp.core.generation import Answer, Completion
from endow_exp.text.label_parser import LabelParser
from endow_exp.text.reasoning import skip_reasoning
from endow_exp.text.reply_parser import parse_paragraphs, parse_rewrite
from endow_exp.text.span_parser import parse_span
from endow_exp.text.verdict_parser import parse_verdict

INTENTS = ["refund", "upgrade", "card", "card_not_working"]
REASONING_TEMPLATES = [
    "<think>{}</think>",
    "<thinking>\n{}\n</thinking>\n\n",
    "[THINK]{}[/THINK]",
    "{}\n</think>\n",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysis{}assistantfinal",
]
INLINE_TEMPLATES = ["{}", "**{}**", "*{}*", "__{}__", "`{}`", '"{}"', "“{}”", "'{}'", "«{}»", '**"{}"**', '"**{}**"']
BLOCK_TEMPLATES = [
    "{}",
    "Answer: {}",
    "**Answer:** {}",
    "**Answer**:\n\n{}",
    "## Answer\n{}",
    "```text\n{}\n```",
    "> {}",
]
reasoning_prefixes = st.just("") | st.builds(
    str.format,
    st.sampled_from(REASONING_TEMPLATES),
    st.lists(st.sampled_from(["refund", "?", "\n", "Answer: B", "N/A", "not", '{"a": 1}', "**"])).map(" ".join),
)


@st.composite
def format_reply(draw, text):
    inline = draw(st.sampled_from(INLINE_TEMPLATES)).format(text)
    block = draw(st.sampled_from(BLOCK_TEMPLATES)).format(inline)
    document = json.dumps({"label": text})
    return Completion(
        draw(reasoning_prefixes) + draw(st.sampled_from([block, block, document, f"```json\n{document}\n```"]))
    )


def parse_label(labels, text, status="ok"):
    answer = LabelParser({label: label for label in labels}).parse(Completion(text, status))
    return answer.text if answer.status == "ok" else answer.status


@seed(11)
@given(
    st.data(),
    st.lists(st.sampled_from(["Dana's", "$14.50", "a_b", "2*3", "退款", "9:30", "No"]), min_size=1, max_size=4),
)
def test_formatting_never_changes_free_text(data, words):
    text = " ".join(words)
    reply = data.draw(format_reply(text))
    assert parse_span(reply) == parse_paragraphs(reply) == parse_rewrite(reply, "source") == Answer(text)


@seed(11)
@given(st.data(), st.sampled_from([*INTENTS, "A", "no", "-1", "C++"]))
def test_formatting_never_changes_a_label(data, label):
    assert parse_label([*INTENTS, "A", "no", "-1", "1", "C", "C++"], data.draw(format_reply(label)).text) == label


@seed(11)
@given(st.data(), st.sampled_from([("A", "first"), ("Summary B", "second"), ("tie", "tie")]))
def test_formatting_never_changes_a_verdict(data, case):
    text, expected = case
    assert parse_verdict(data.draw(format_reply(text))) == expected


@pytest.mark.parametrize(
    ("labels", "text", "expected"),
    [
        (INTENTS, "<think>Is it refund? No.</think> upgrade", "upgrade"),
        (INTENTS, "Not refund; it is upgrade", "upgrade"),
        (INTENTS, "It's an upgrade rather than a refund.", "upgrade"),
        (INTENTS, "Refund doesn’t fit, so upgrade.", "upgrade"),
        (INTENTS, "Upgrade.\n\nThe caller also mentions a refund.", "upgrade"),
        (INTENTS, "They mention a refund.\nLabel: upgrade", "upgrade"),
        (INTENTS, "upgrade\nUtterance: money back\nLabel: refund", "upgrade"),
        (INTENTS, "This is Card not working.", "card_not_working"),
        (INTENTS, '{"reason": "no refund", "label": "card"}', "card"),
        (INTENTS, "refund or upgrade", "unparsed"),
        (INTENTS, "Not refund, upgrade, or anything else.", "unparsed"),
        (INTENTS, "It is not, in my view, a refund", "unparsed"),
        (INTENTS, "- refund\n- upgrade", "unparsed"),
        (INTENTS, "refund\nWait, it is upgrade", "unparsed"),
        (INTENTS, "I cannot tell if it is a refund.", "unparsed"),
        (INTENTS, '{"label": ["refund", "card"]}', "unparsed"),
        (INTENTS, "Anything but a refund", "unparsed"),
        (INTENTS, "I doubt this is an upgrade", "unparsed"),
        (INTENTS, "~~refund~~ upgrade", "upgrade"),
        (["spam", "ham"], "It is free of spam", "unparsed"),
        (["spam", "ham"], "spam-free", "unparsed"),
        (["spam", "ham"], "Dit is geen spam", "unparsed"),
        (["投诉", "咨询"], "这是一个投诉。", "投诉"),
        (["投诉", "咨询"], "不是投诉而是咨询", "咨询"),
        (["返金", "解約"], "返金ではありません", "unparsed"),
        (["A", "B"], "This is a B.", "B"),
        (["A", "B"], "A clear case of B", "B"),
        (["A", "B"], "I think A fits", "A"),
        (["A", "B"], "A customer is calling", "unparsed"),
        (["toxic", "safe"], "not toxic", "unparsed"),
        (["toxic", "safe"], "Non-toxic", "unparsed"),
        (["toxic", "not toxic"], "It is not toxic.", "not toxic"),
        (["yes", "no"], "No, it is not.", "no"),
        (["yes", "no"], "There is no way to tell", "unparsed"),
        (["1", "5"], "about 1.5", "unparsed"),
    ],
)
def test_only_an_asserted_label_is_parsed(labels, text, expected):
    assert parse_label(labels, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>This looks like a refund", "truncated"),
        ("<|channel|>analysis<|message|>refund", "truncated"),
        ("Okay, the options include refund and", "truncated"),
        ('{"label": "ref', "truncated"),
        ("card", "truncated"),
        ("refund, because the caller", "refund"),
        ("upgrade\nThe caller", "upgrade"),
    ],
)
def test_truncated_reply_needs_a_complete_leading_label(text, expected):
    assert parse_label(INTENTS, text, "truncated") == expected


@pytest.mark.parametrize(
    "text",
    [
        "The conversation does not say.",
        "The transcript doesn’t mention who pays.",
        "N/A",
        "**Unknown**",
        "Not mentioned in the conversation.",
        "The price is not specified.",
        "I'm sorry, but I can't determine that from the transcript.",
        "There is no information about the courier.",
        "Based on the conversation, it is not stated.",
        "I don't know. They only discuss the invoice.",
        "It cannot be determined.",
        "No answer",
        "The speakers do not say.",
        "I couldn't find that in the transcript",
        "Who pays is not mentioned in this part.",
        '{"answer": null}',
        "That isn't covered in the transcript.",
        "It was never brought up.",
        "No amount is given.",
        "The caller doesn't mention a deadline.",
        "Nobody specifies.",
        "I can't find it.",
        "I have no idea.",
        "There's no way to tell.",
        "It's not clear from the call when it ships.",
        "The conversation doesn't have this information.",
        "Information unavailable",
        "I was unable to find a price in the text.",
    ],
)
def test_abstention_is_unanswerable(text):
    assert parse_span(Completion(text)) == Answer(UNANSWERABLE)


@pytest.mark.parametrize(
    "text",
    [
        "None of them",
        "No",
        "None",
        "unknown caller",
        "Not until Friday",
        "It is not covered",
        "No refund was given",
        "The agent did not say goodbye",
        "She does not know the password",
        "The parcel was not found",
        "It does not include breakfast",
        "Not stated, but probably Monday",
        "no one in the meeting",
        '"Up" and "Down"',
        "Summary",
        "-5",
    ],
)
def test_real_answer_is_unchanged(text):
    assert parse_span(Completion(text)) == Answer(text)


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        (Completion("Here is the answer:\nFriday\nIt is in turn 2."), Answer("Friday")),
        (Completion("Certainly!\nFriday"), Answer("Friday")),
        (Completion("**Answer** Friday"), Answer("Friday")),
        (Completion("Answer – Friday"), Answer("Friday")),
        (Completion("Réponse : Friday"), Answer("Friday")),
        (Completion("<strong>Friday</strong><|eot_id|>"), Answer("Friday")),
        (Completion("The answer is **Friday**"), Answer("Friday")),
        (Completion('{"answer": 14.50}'), Answer("14.50")),
        (Completion("Answer: Monday\nFinal answer: Friday"), Answer("Friday")),
        (Completion("Answer: Monday\nAnswer: Friday"), Answer("", "unparsed")),
        (Completion("Friday\nbecause", "truncated"), Answer("Friday", "ok", True)),
        (Completion("<think>Friday", "truncated"), Answer("", "truncated", True)),
        (Completion("Friday", "filtered"), Answer("", "filtered")),
    ],
)
def test_span_and_status(completion, expected):
    assert parse_span(completion) == expected


@pytest.mark.parametrize("source", ['"Stop."', "Answer: yes", "*sighs* fine", "Question: why?", "- so anyway"])
def test_rewrite_keeps_formatting_that_the_source_has(source):
    assert parse_rewrite(Completion(f"<think>fine</think>{source}"), source) == Answer(source)


@pytest.mark.parametrize(
    ("prompt", "suffix"),
    [
        ("assistant<think>\n", "</think>\n\n"),
        ("<|start|>assistant", "<|channel|>final<|message|>"),
        ("assistant\n<think>\n\n</think>\n\n", ""),
    ],
)
def test_skip_reasoning_closes_only_an_open_block(prompt, suffix):
    assert skip_reasoning(prompt) == prompt + suffix

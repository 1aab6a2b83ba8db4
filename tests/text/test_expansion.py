import pytest

from endow_exp import wer
from endow_exp.text.expansion import expand_written_forms

EXPANSIONS = {
    "It costs $450.": "It costs 450 dollars.",
    "£1.05 or $0.50": "1 pound and 5 pence or 50 cents",
    "a loss of -$2.5M": "a loss of minus 2.5 million dollars",
    "from 8:00 to 9:05": "from eight o'clock to nine oh five",
    "at 7:00 pm": "at seven P-M",
    "World War II and Henry VIII": "World War two and Henry the eighth",
    "I *really* do **not** _care_": "I really do not care",
    "call 555-0199": "call 5 5 5, 0 1 9 9",
    "3-5 days in 1984": "3 to 5 days in nineteen eighty-four",
    "$5-$10": "5 dollars to 10 dollars",
    "$.75": "75 cents",
    "at 4.45pm": "at four forty-five P-M",
    "+33 12 345 6789": "plus 33, 12, 3 4 5, 6 7 8 9",
    "C$15": "C 15 dollars",
    "the 1990s": "the nineteen nineties",
}


@pytest.mark.parametrize(("written", "expected"), EXPANSIONS.items())
def test_written_forms_are_expanded_to_equivalent_words(written, expected):
    assert expand_written_forms(written, "en") == expected
    assert wer(written, expected) == 0


@pytest.mark.parametrize("text", ["I think 25 is fine, isn't it?", "She needs an IV.", "2 * 3 is my_value"])
def test_plain_text_is_unchanged(text):
    assert expand_written_forms(text, "en") == text


def test_detached_clitics_and_plural_acronyms_are_joined():
    assert expand_written_forms("it 's two L_E_D_s", "en") == "it's two L-E-D's"

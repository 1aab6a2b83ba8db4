"""Converts numbers that are spelled in words to digits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from num2words import num2words

from endow_exp.text.normalization.lexer import format_decimal

UNSIGNED_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_SCALES = (10**3, 10**6, 10**9, 10**12)
_INDIAN_SCALES = {"lakh": 10**5, "lakhs": 10**5, "crore": 10**7, "crores": 10**7}
_DECIMAL_WORDS = {"en": "point", "pl": "przecinek", "sl": "celih"}
_SCALES_AFTER_DIGITS = {
    "de": {"tausend": 10**3, "million": 10**6, "millionen": 10**6, "milliarde": 10**9, "milliarden": 10**9},
    "fr": {"mille": 10**3, "million": 10**6, "millions": 10**6, "milliard": 10**9, "milliards": 10**9},
}
_INFLECTED_FORMS = {"pl": {"dwie": 2}, "sl": {"dva": 2, "en": 1, "eno": 1, "trije": 3, "štirje": 4}}


@dataclass
class Lexicon:
    addends: dict[str, int] = field(default_factory=dict)
    multipliers: dict[str, int] = field(default_factory=dict)
    ordinals: set[str] = field(default_factory=set)
    """The keys of `addends` and `multipliers` that end a number and make it an ordinal."""
    decimal_word: str | None = None


@cache
def load_lexicon(language: str) -> Lexicon:
    """A language whose number words text2num converts has only the scale words that follow digits."""
    if language not in _DECIMAL_WORDS:
        return Lexicon(multipliers=_SCALES_AFTER_DIGITS.get(language, {}))
    lexicon = Lexicon(dict(_INFLECTED_FORMS.get(language, {})), decimal_word=_DECIMAL_WORDS[language])
    for value in (*range(100), *range(100, 1000, 100)):
        if (word := num2words(value, lang=language)).isalpha():
            lexicon.addends[word] = value
    for scale in _SCALES:
        for count in (1, 2, 3, 5):  # the counts that select each plural form
            lexicon.multipliers[num2words(count * scale, lang=language).split()[-1]] = scale
    if language == "en":
        lexicon.multipliers["hundred"] = 100
        for values in (lexicon.addends, lexicon.multipliers):
            ordinals = {num2words(value, to="ordinal").split()[-1]: value for value in values.values()}
            values.update(ordinals)
            lexicon.ordinals.update(ordinals)
        lexicon.multipliers.update(_INDIAN_SCALES)
    return lexicon


def format_ordinal(value: int) -> str:
    return str(num2words(value, to="ordinal_num"))


def convert_number_words(tokens: Sequence[str], language: str) -> list[str]:
    lexicon = load_lexicon(language)
    converted = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token in lexicon.addends or token in lexicon.multipliers or UNSIGNED_NUMBER.fullmatch(token):
            parser = _NumberParser(tokens, index, lexicon)
            token, index = parser.parse_number(), parser.index
        else:
            index += 1
        converted.append(token)
    return converted


@dataclass
class _NumberParser:
    tokens: Sequence[str]
    index: int
    lexicon: Lexicon

    def parse_number(self) -> str:
        """Consumes the longest number that starts at `index`."""
        number = self._peek_token()
        if number[0].isdigit():
            self.index += 1
        else:
            value = self._parse_integer()
            if self._peek_token(-1) in self.lexicon.ordinals:
                return format_ordinal(value)
            number = str(value)
        if number.isdigit():
            number = self._parse_fraction(number)
        while (word := self._peek_token()) in self.lexicon.multipliers and word not in self.lexicon.ordinals:
            number = f"{(Decimal(number) * self.lexicon.multipliers[word]).normalize():f}"
            self.index += 1
        return number

    def _peek_token(self, offset: int = 0) -> str:
        return self.tokens[self.index + offset] if self.index + offset < len(self.tokens) else ""

    def _parse_integer(self) -> int:
        start_index = self.index
        total = group = 0
        addend_limit, previous_scale = 1000, 10**15
        checkpoint = (0, start_index)  # the value and index after the last multiplier
        while True:
            follows_multiplier = self.index == checkpoint[1] != start_index
            if follows_multiplier and self._is_at_digit_string():
                return total + group
            offset = 1 if follows_multiplier and self._peek_token() == "and" else 0
            word = self._peek_token(offset)
            addend, multiplier = self.lexicon.addends.get(word), self.lexicon.multipliers.get(word)
            if addend is not None and addend < addend_limit and (addend or self.index == start_index):
                group += addend
                addend_limit = 100 if addend >= 100 else 10 if addend >= 20 and addend % 10 == 0 else 0
            elif multiplier is None or offset:
                return total + group
            elif multiplier >= previous_scale or (multiplier == 100 and group >= 100):
                # In "two thousand three thousand", the last group starts another number.
                value, self.index = checkpoint
                return value
            else:
                group = (group or 1) * multiplier
                if multiplier > 100:
                    total, group, previous_scale = total + group, 0, multiplier
                addend_limit = min(multiplier, 1000)
                checkpoint = (total + group, self.index + 1)
            self.index += offset + 1
            if word in self.lexicon.ordinals:
                return total + group

    def _is_at_digit_string(self) -> bool:
        """In "eight hundred five five five", the first "five" starts a digit string and is not an addend."""
        return all(len(self._peek_digits(offset)) == 1 for offset in range(3))

    def _parse_fraction(self, integer_digits: str) -> str:
        if [self._peek_token(offset) for offset in range(3)] == ["and", "a", "half"]:
            self.index += 3
            return f"{integer_digits}.5"
        if self._peek_token() != self.lexicon.decimal_word or not self._peek_digits(1):
            return integer_digits
        self.index += 1
        fraction_digits = ""
        while digits := self._peek_digits(0):
            self.index += 1
            next_digits = self._peek_digits(0)
            if len(digits) > 1 and digits.endswith("0") and 0 < len(next_digits) < len(digits) and next_digits != "0":
                digits = str(int(digits) + int(next_digits))  # "point twenty five"
                self.index += 1
            fraction_digits += digits
        return format_decimal(integer_digits, fraction_digits)

    def _peek_digits(self, offset: int) -> str:
        word = self._peek_token(offset)
        if word in ("oh", "o"):
            return "0"
        if word in self.lexicon.addends and word not in self.lexicon.ordinals:
            return str(self.lexicon.addends[word])
        return word if word.isdigit() and len(word) < 10 else ""

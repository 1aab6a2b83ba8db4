"""English contractions, abbreviations, spelling variants, ordinals and dates."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from endow_exp.text.normalization.number_words import format_ordinal
from endow_exp.text.normalization.readings import Token

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
ROMAN_NUMERALS = {"ii": 2, "iii": 3, "iv": 4, "vi": 6, "vii": 7, "viii": 8, "ix": 9} | {
    f"x{suffix}": 11 + index for index, suffix in enumerate(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"))
}

_FILLERS = ("hmm", "hm", "mhm", "mmm", "uh", "um", "uhm", "erm")
_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties")
_NEGATED_VERBS = ("do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could", "would", "should")
_REPLACEMENTS = {
    **dict.fromkeys(_FILLERS, ""),
    **{decade: f"{20 + 10 * index} s" for index, decade in enumerate(_DECADES)},
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATED_VERBS},
    **{"won't": "will not", "can't": "can not", "cannot": "can not", "shan't": "shall not", "ain't": "aint"},
    **{"let's": "let us", "y'all": "you all", "ma'am": "madam", "o'clock": "oclock", "dunno": "do not know"},
    **{"gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of", "sorta": "sort of"},
    **{"woulda": "would have", "coulda": "could have", "shoulda": "should have", "imma": "i am going to"},
    **{"okay": "ok", "alright": "all right", "mr": "mister", "mrs": "missus", "jr": "junior", "vs": "versus"},
    **{"etc": "et cetera", "etcetera": "et cetera", "&": "and", "+": "plus", "@": "at", "=": "equals"},
    **{"<": "less than", ">": "more than", "≤": "at most", "≥": "at least", "#": "sharp", "nought": "zero"},
}
_MEASUREMENT_UNITS = {
    **{"km": "kilometer", "cm": "centimeter", "mm": "millimeter", "ml": "milliliter", "oz": "ounce"},
    **{"kg": "kilogram", "mg": "milligram", "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte", "tb": "terabyte"},
    **{"sec": "second", "min": "minute", "mins": "minute", "hr": "hour", "hrs": "hour"},
}
_ALTERNATIVES = {
    **{month[:3]: (month,) for month in MONTHS},
    **{numeral: (str(value), f"the {format_ordinal(value)}") for numeral, value in ROMAN_NUMERALS.items()},
    **{"dr": ("doctor", "drive"), "st": ("saint", "street"), "ave": ("avenue",), "rd": ("road",)},
    **{"prof": ("professor",), "sr": ("senior",), "gov": ("governor",), "sen": ("senator",), "hon": ("honorable",)},
    **{"cause": ("because",), "sept": ("september",), "cant": ("can not",), "wont": ("will not",)},
    **{"mph": ("miles per hour", "miles an hour"), "ft": ("feet", "foot")},
    **{abbreviation: (f"{name}s", name) for abbreviation, name in _MEASUREMENT_UNITS.items()},
}
_CLITICS = {"n't": ("not",), "'re": ("are",), "'ve": ("have",), "'ll": ("will",), "'m": ("am",)} | {
    "'d": ("would", "had", "did"),
    "'s": ("is", "has"),
}
_PRONOUNS = ("it", "he", "she", "that", "there", "here", "what", "who", "where", "how", "when", "why")
SCALE_SUFFIXES = {"k": "thousand", "m": "million", "mm": "million", "b": "billion", "bn": "billion"}

DOTTED_TIME = re.compile(r"(?<![\d.])(\d\d?)\.(?=[0-5]\d ?[ap]\.?m\b)", re.IGNORECASE)
_DETACHED_CLITIC = re.compile(r"(?<=\w) (?=(?:['’](?:s|m|d|re|ve|ll)|n['’]t)(?![\w'’]))")
_QUANTITY_RANGE = re.compile(r"(\d[.:]\d+|[$€£]\d[\d,]*)[-–](?=[$€£]?\d)")
_ORDINAL_SUFFIX = r"(?:st|nd|rd|th)"
_MONTH = "|".join(MONTHS)
_DAY = r"(0?[1-9]|[12]\d|3[01])"
_ABBREVIATED_MONTH = re.compile(r"\b(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?(?= \d)")
_ABBREVIATED_SCALE = re.compile(r"([$€£]\d[\d.,]*|\d(?=k\b|bn\b))(k|mm?|bn?)\b")
_ISO_DATE = re.compile(rf"(?<![\d-])(\d{{4}})-(0[1-9]|1[0-2])-{_DAY}(?![\d-])")
_DAY_FIRST = re.compile(rf"(?<!\S)(?:the )?{_DAY}{_ORDINAL_SUFFIX}? (?:of )?({_MONTH})(?!\S)(?! (?:be|have|not)\b)")
_MONTH_FIRST = re.compile(rf"(?<!\S)({_MONTH}) (?:the )?{_DAY}{_ORDINAL_SUFFIX}?(?!\S)(?! (?:\d\d|oh|o)\b(?! \d))")


def attach_clitics(text: str) -> str:
    """Undoes the tokenization that some corpora have: "it 's", "do n't"."""
    return _DETACHED_CLITIC.sub("", text)


def expand_quantity_ranges(text: str) -> str:
    """Reads the dash after an amount, a decimal or a time as "to"."""
    return _QUANTITY_RANGE.sub(r"\1 to ", text)


def expand_number_abbreviations(folded_text: str) -> str:
    text = _ABBREVIATED_SCALE.sub(
        lambda match: f"{match[1]} {SCALE_SUFFIXES[match[2]]}", expand_quantity_ranges(folded_text)
    )
    text = DOTTED_TIME.sub(r"\1:", text)
    text = _ABBREVIATED_MONTH.sub(lambda match: next(month for month in MONTHS if month.startswith(match[1])), text)
    return _ISO_DATE.sub(lambda match: f"{MONTHS[int(match[2]) - 1]} {int(match[3])}, {match[1]}", text)


def replace_words(tokens: Sequence[str]) -> Iterator[str]:
    """Replaces the words that have one canonical form, and removes fillers."""
    spellings = _load_spellings()
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token == "a" and following in ("hundred", "thousand", "million", "billion", "trillion", "dollar"):
            is_fraction = previous == "half"
            yield token if is_fraction else "one"
        elif token == "mm" and not previous.isdigit():
            continue
        elif token in _REPLACEMENTS:
            yield from _REPLACEMENTS[token].split()
        else:
            yield spellings.get(token, token)


def normalize_numeric_phrases(text: str) -> str:
    """`text` is space-separated tokens whose number words are already digits. A date becomes "march 5th"."""
    text = re.sub(rf"(?<=\d) ({_ORDINAL_SUFFIX})(?!\S)", r"\1", text)
    text = re.sub(r"(?<=\d) (?:oclock|o clock)\b", "", text)
    text = re.sub(r"\bhalf a (1000+)\b", lambda match: f"5{match[1].removeprefix('10')}", text)
    text = re.sub(r"\b(double|triple) (\d|oh)(?!\S)", _repeat_digit, text)
    text = re.sub(r"(?<!\S)(\d+) 1/2(?!\S)", r"\1.5", text)
    text = re.sub(r"(?<!\S)(\d+) (?=\d/\d(?!\S))", r"\1 and ", text)
    text = re.sub(r"(?<=\.\d) point (?=\d)", ".", text)  # a version number
    text = re.sub(r"(°|degrees) f(?!\S)", "° fahrenheit", text)
    text = re.sub(r"(°|degrees) (?:c|centigrade)(?!\S)", "° celsius", text)
    text = _DAY_FIRST.sub(lambda match: f"{match[2]} {format_ordinal(int(match[1]))}", text)
    return _MONTH_FIRST.sub(lambda match: f"{match[1]} {format_ordinal(int(match[2]))}", text)


def list_date_readings(first: int, second: int, year: str) -> list[str]:
    """The spoken forms of a date such as 3/5/2024, whose month may be `first` or `second`."""
    readings = [f"{first}/{second}/{year}"]
    for month, day in ((first, second), (second, first)):
        if 1 <= month <= len(MONTHS):
            readings.append(f"{MONTHS[month - 1]} {format_ordinal(day)} {year}")
    return [*readings, f"{first}{second}{year}"]


@lru_cache(maxsize=100_000)
def list_word_readings(word: str) -> Token:
    if word in _ALTERNATIVES:
        return word, *_ALTERNATIVES[word]
    if "'" not in word:
        return word
    without_apostrophes = word.replace("'", "")
    for clitic, expansions in _CLITICS.items():
        if word.endswith(clitic):
            stem = word.removesuffix(clitic).replace("n't", " not").replace("'d", " would").replace("'", "")
            expanded = [f"{stem} {expansion}".strip() for expansion in expansions]
            if clitic == "'s" and stem not in _PRONOUNS:
                return without_apostrophes, *expanded
            if without_apostrophes in ("well", "were", "hell", "shell", "ill", "shed", "wed", "id"):
                return tuple(expanded)  # without its apostrophe this is another word
            return *expanded, without_apostrophes
    return without_apostrophes


def _repeat_digit(match: re.Match[str]) -> str:
    return " ".join([match[2].replace("oh", "0")] * (2 if match[1] == "double" else 3))


@cache
def _load_spellings() -> dict[str, str]:
    """British to American. The library's table has a few entries that are not single words."""
    from whisper_normalizer.english import EnglishSpellingNormalizer

    return {
        british: american.removesuffix("</span>") for british, american in EnglishSpellingNormalizer().mapping.items()
    }

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from endow_exp import wer
from endow_exp.core import hashing
from endow_exp.core.dataset import Dataset, Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.rouge import RougeMetric
from endow_exp.metric.span import SpanMetric
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.text.error_rates import count_edits

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
languages = st.sampled_from(["en", "de", "fr", "pl", "sl"])
integers = st.integers(2, 2000) | st.integers(2, 10**10)
sentences = st.lists(
    st.sampled_from(["don't", "Mia's", "we've", "bill", "$4.20", "-7", "T_V_"]), min_size=1, max_size=6
)

EQUAL_PAIRS = """
en | I can’t, they’ve left | I cannot, they have left
en | it's been late, she'd gone | it has been late, she had gone
en | the U_S_B_ port of two T_V_s | the USB port of 2 TVs
en | an L.E.D. and a D V D | an L E D and a DVD
en | I B M and the T V I bought | IBM and the TV I bought
en | it 's an e-mail , I do n't know | It's an email, I don't know.
en | I I think | I, I think
en | eight six seven five three oh nine | 867-5309
en | eight six seven, five three zero nine | 867-5309
en | (415) 555-0199 | four one five five five five zero one double nine
en | 4155550199 | 415.555.0199
en | at eleven forty five | at 11:45
en | nine oh five p m | 9:05 p.m.
en | nine o'clock | 09:00
en | the thirty first | the 31st
en | the third of June twenty twenty four | June 3, 2024
en | 2021-03-09 | March ninth, two thousand and twenty-one
en | nineteen eighty four | 1984
en | the nineteen nineties | the 1990s
en | seven dollars and five cents | $7.05
en | ninety nine cents | $0.99
en | two and a half million euros | €2.5M
en | a hundred and six per cent | 106%
en | three point oh four | 3.040
en | negative twelve degrees | −12°
en | three to five days | 3-5 days
en | ten twenty thirty | 10, 20, 30
en | between one hundred and two hundred | between 100 and 200
en | twelve hundred | 1,200
en | three quarters | ¾
en | World War II | World War Two
en | the colour ﬁne １２ | the color fine twelve
en | I’d’ve paid | I would have paid
en | one eight hundred two three four five six seven eight | 1-800-234-5678
en | April ninth twenty twenty three | 04/09/2023
en | the ninth of April twenty twenty three | 9/4/2023
en | 04/09/2023 | 4/9/2023
en | six fifteen p m | 6.15pm
en | nine dollars ninety a week | $9.90 a week
en | seventy US dollars | US$70
en | forty euros | EUR 40
en | three lakh rupees | Rs. 3,00,000
en | thirty to forty dollars | $30-40
en | thirty to forty dollars | $30-$40
en | four and a half | 4½
en | one and five eighths | 1 5/8
en | eighteen degrees Celsius | 18°C
en | thirty two gigabytes at sixty miles per hour | 32GB at 60 mph
en | gate number nine | gate #9
en | gate number nine | gate No. 9
en | my number is nine | my number is #9
en | version three point two point seven | version 3.2.7
en | mia at example dot org | mia@example.org
en | a thirty second delay | a 30-second delay
en | nought point two | 0.2
en | less than ten | <10
de | um acht Uhr fünfzehn | um 8:15 Uhr
fr | à neuf heures vingt | à 9h20
ru | всё чётко | все четко
ar | شُكْرًا | شكرا
tr | ILIK İçecek | ılık içecek
zh | 两千零五十元 | 2050元
zh | 十五万 | 150000
zh | 二零二三年 | 2023年
de | eintausendzweihundertdreißig Euro | 1.230 €
de | drei Komma fünf Prozent | 3,5 %
de | drei bis fünf Tage | 3-5 Tage
de | eine Million | 1.000.000
de | 2,5 Millionen | 2.500.000
de | neunzehnhundertneunzig | 1990
de | am dritten Mai | am 3. Mai
fr | quatre-vingt-dix pour cent | 90 %
fr | l’an deux mille, moins cinq | l'an 2 000, -5
fr | le deuxième | le 2e
pl | dwa tysiące pięćset złotych | 2500 zł
pl | dwa przecinek pięć | 2,5
sl | tristo petindvajset evrov | 325 €
hi | १२ रुपये | 12 रुपये
zh | 我要 退款。 | 我要退款
"""
DIFFERENT_PAIRS = """
en | $12.75 | $1,275
en | 7.5 percent | 75 percent
en | -8 | 8
en | -$8 | $8
en | 3-5 days | 35 days
en | 1/2 | 12
en | 2, 5 | 25
en | 10:30 | 1,030
en | 1,000 | 1.000
en | 10² | 102
en | 0042 | 42
en | $5 $10 | $5.10
en | $5 | €5
en | 5% | $5
en | fifteen | fifty
en | we'll | well
en | six four | sixty four
en | >8 | <8
en | F# | F
en | 4/9/2023 | 9/4/2023
en | $30-40 | $30-50
zh | 两千零五十元 | 2500元
de | 1,000 | 1.000
fr | un | une
hi | दिल | दाल
th | ไม่ | ไม้
"""


def parse_pairs(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


def compute_scores(reference, hypothesis, language="en"):
    pairs = [(Instance("", (reference,)), Answer(hypothesis))]
    scores = SpanMetric(language).score(pairs)[0] | RougeMetric(language=language).score(pairs)[0]
    return scores | {"wer": wer(reference, hypothesis, language)}


def assert_equivalent(reference, hypothesis, language):
    scores = compute_scores(reference, hypothesis, language)
    assert [scores[name] for name in ("wer", "exact", "f1", "fuzzy", "rouge1")] == [0, 1, 1, 100, 1]


@pytest.mark.parametrize(("language", "first", "second"), parse_pairs(EQUAL_PAIRS))
def test_spellings_of_the_same_words_are_equal(language, first, second):
    assert_equivalent(first, second, language)
    assert_equivalent(second, first, language)


@pytest.mark.parametrize(("language", "first", "second"), parse_pairs(DIFFERENT_PAIRS))
def test_different_numbers_and_words_differ(language, first, second):
    for scores in (compute_scores(first, second, language), compute_scores(second, first, language)):
        assert scores["wer"] > 0
        assert scores["exact"] == 0
        assert scores["rouge1"] < 1


def test_combining_marks_stay_in_their_word():
    scores = compute_scores("मेरा बिल गलत है", "मेरी बाल गलत हो", "hi")
    assert (scores["wer"], scores["rouge1"]) == (0.75, 0.25)


def test_scripts_without_spaces_are_scored_by_grapheme():
    assert compute_scores("客户要求退款", "客户要求退款", "zh")["rouge2"] == 1
    assert compute_scores("客户要求退款", "客户要求换货", "zh")["rouge1"] == pytest.approx(2 / 3)
    assert wer("コーヒーです", "コーヒーでし", "ja") == pytest.approx(1 / 6)
    assert count_edits("コーヒーです", "コーヒーでし", "ja").compute_rate("cer") == pytest.approx(1 / 6)
    assert wer("ดีมาก", "ดูมาก", "th") == 0.25


def test_an_amount_matches_by_value():
    assert compute_scores("135", "one hundred and thirty five dollars")["fuzzy"] == 100
    assert compute_scores("135", "$135")["exact"] == 1
    assert compute_scores("135", "one hundred and thirty nine dollars")["fuzzy"] == 0


def test_markers_are_removed_from_both_sides():
    assert wer("hi <laugh> there {cough}", "[noise] hi there <unk> {breath}") == 0


@seeded
@given(
    sentences, sentences, st.sampled_from(["“{}”", '"{}"', "'{}'", "«{}»", "**{}**", "_{}_", "`{}`", "## {}", "- {}"])
)
def test_formatting_never_changes_a_score(reference_words, hypothesis_words, template):
    reference, hypothesis = " ".join(reference_words), " ".join(hypothesis_words)
    expected = compute_scores(reference, hypothesis)
    assert compute_scores(reference, template.format(hypothesis.replace("'", "’"))) == expected
    assert compute_scores(template.format(reference), hypothesis) == expected


@seeded
@given(integers, integers, languages)
def test_the_spelling_of_a_number_never_changes_a_score(first, second, language):
    spelled = num2words(first, lang=language).replace(",", "")
    assert_equivalent(f"taxi {first} hotel", f"taxi {spelled} hotel", language)
    assert compute_scores(str(second), spelled, language) == compute_scores(str(second), str(first), language)


@seeded
@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=2, max_size=2, unique=True), st.sampled_from(["{:,}", "${}", "{}%"])
)
def test_changing_a_number_always_changes_the_scores(hundredths, template):
    scores = compute_scores(*(f"it was {template.format(value / 100)} then" for value in hundredths))
    assert scores["wer"] > 0
    assert scores["exact"] == scores["fuzzy"] == 0
    assert max(scores["f1"], scores["rouge1"]) < 1


@seeded
@given(st.text() | st.text("0123456789.,:-/$%' andhlfo"), languages)
def test_any_text_equals_itself(text, language):
    assert wer(text, text, language) == 0


@pytest.mark.parametrize("normalizer", ["spoken", "paper"])
def test_a_library_upgrade_changes_cache_identities(monkeypatch, normalizer):
    def get_identities():
        identities = [
            SpanMetric(normalizer=normalizer).get_cache_identity(),
            RougeMetric(normalizer=normalizer).get_cache_identity(),
        ]
        spy_executor = SimpleNamespace(map=lambda stage, items: identities.append(stage.identity))
        ErrorRateStage(Dataset(()), "en", spy_executor, normalizer).count_by_utterance([], [])
        return identities

    installed = get_identities()
    monkeypatch.setattr(hashing, "version", lambda library: "999")
    hashing.get_library_identity.cache_clear()
    upgraded = get_identities()
    hashing.get_library_identity.cache_clear()
    assert all(before != after for before, after in zip(installed, upgraded, strict=True))

import json
import math
import random

import pytest
from support.transcript_samples import DOCUMENTS, SAMPLES

from endow_exp.core.errors import EndowError
from endow_exp.transcript_formats import read_entity_spans, read_transcript

MUTATION_COUNT = 150
FRAGMENTS = ["", "\n", "\n\n", "|", " ", ":", "-->", "<v ", ">", "{", "-1", "nan", "9" * 400, "\0", "²", "\x1c", "語"]
VALUES = [None, True, -1, 10**400, math.inf, "", "x", "\ud800", [], [[]], [None], {}, {"seconds": []}]


def mutate_text(text, generator):
    start = generator.randrange(len(text) + 1)
    end = generator.choice([start, start + 1, start + 10, len(text)])
    return text[:start] + generator.choice(FRAGMENTS) + text[end:]


def mutate_value(value, generator):
    if not value or not isinstance(value, dict | list) or generator.random() < 0.15:
        return generator.choice(VALUES)
    mutated = value.copy()
    key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if generator.random() < 0.15:
        del mutated[key]
    else:
        mutated[key] = mutate_value(value[key], generator)
    return mutated


def check_content(path, content):
    path.write_text(content, "utf-8")
    try:
        segments = read_transcript(path)
    except EndowError as error:
        message = str(error)
    else:
        for speaker, text, *times in segments:
            assert text.encode().strip()
            assert isinstance(speaker, str)
            assert all(time is None or 0 <= time < math.inf for time in times)
        if path.suffix == ".nlp":
            assert all(span.end <= len(segments[span.segment_index].text) for span in read_entity_spans(path))
        return
    assert path.name in message
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_gives_valid_segments_or_a_one_line_error(tmp_path, name):
    generator = random.Random(name)
    for _ in range(MUTATION_COUNT):
        if name in DOCUMENTS:
            check_content(tmp_path / name, json.dumps(mutate_value(DOCUMENTS[name][0], generator)))
        else:
            check_content(tmp_path / name, mutate_text(mutate_text(SAMPLES[name][0], generator), generator))

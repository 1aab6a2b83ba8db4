"""The entities stage: the named entities of reference texts."""

from collections.abc import Sequence

from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.transcript import Entity
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.text.tagging import Tagger


def find_entities(tagger: Tagger, texts: Sequence[str], executor: Executor) -> list[tuple[Entity, ...]]:
    stage: Stage[str, list[Entity]] = FunctionStage(
        "entities",
        tagger.cache_identity,
        tagger.find_entities,
        create_json_codec(),
        batch_size=512,
        requires_lock=True,
        estimate_result=lambda _text: [],
    )
    return [tuple(Entity(*fields) for fields in entities) for entities in executor.map(stage, texts)]

"""A Python function in place of the language model."""

import inspect
import uuid
from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Completion, Prompt
from endow_exp.model.base import LanguageModel
from endow_exp.model.function_outputs import list_outputs

type PredictFunction = Callable[..., Any]
"""Maps a list of transcripts, and optionally a parameter `questions`, to one answer for each transcript."""

_UNLIMITED_TOKENS = 10**9


class FunctionInput(NamedTuple):
    """What the function reads for one instance."""

    transcript: str
    question: str = ""

    @property
    def text(self) -> str:
        """The input of a function that has no `questions` parameter."""
        return f"{self.transcript}\nQuestion: {self.question}" if self.question else self.transcript


class MemoizedFunction:
    """Passes each distinct input to the function once. Outputs stay in memory: nothing shows when a function changes."""

    def __init__(self, function: PredictFunction) -> None:
        self._function = function
        self._takes_questions = _has_parameter(function, "questions")
        self._outputs: dict[FunctionInput, object] = {}

    def compute_outputs(self, inputs: Sequence[FunctionInput]) -> list[object]:
        new_inputs = [item for item in dict.fromkeys(inputs) if item not in self._outputs]
        if new_inputs:
            outputs = list_outputs(self._call_function(new_inputs), len(new_inputs))
            self._outputs.update(zip(new_inputs, outputs, strict=True))
        return [self._outputs[item] for item in inputs]

    def _call_function(self, inputs: Sequence[FunctionInput]) -> object:
        if self._takes_questions:
            return self._function([item.transcript for item in inputs], questions=[item.question for item in inputs])
        return self._function([item.text for item in inputs])


_registered_functions: dict[str, MemoizedFunction] = {}


@contextmanager
def register_function(function: PredictFunction, function_id: str | None = None) -> Iterator[str]:
    """Yield the `function_id` under which a `FunctionModel` of this process finds `function`.

    Args:
        function: The `predict` argument of `run_sweep`.
        function_id: That of a stored run. By default a new one, so that two calls are never taken for one model.
    """
    if not callable(function):
        raise EndowError(f"predict is a {type(function).__name__}; pass a function, such as classifier.predict")
    function_id = function_id or uuid.uuid4().hex
    _registered_functions[function_id] = MemoizedFunction(function)
    try:
        yield function_id
    finally:
        del _registered_functions[function_id]


@dataclass(kw_only=True)
class FunctionModel(LanguageModel):
    """Answers instances through `compute_outputs`, and has no prompts."""

    name: str
    function_id: str | None
    class_names: list[str]
    """The label of each class index, which replaces an integer output."""

    def compute_outputs(self, inputs: Sequence[FunctionInput]) -> list[object]:
        outputs = _registered_functions[self.function_id or ""].compute_outputs(inputs)
        names_by_index = dict(enumerate(self.class_names))
        return [names_by_index.get(output, output) if isinstance(output, int) else output for output in outputs]

    def check(self) -> None:
        if self.function_id not in _registered_functions:
            raise EndowError(
                f"the model is a Python function ({self.name}), which runs do not store; in Python, pass it as "
                "predict= to endow_exp.run_sweep with the same overrides and data, or to endow_exp.explain"
            )

    def reply(self, prompts: Sequence[Prompt]) -> list[Completion]:
        raise EndowError("predict cannot complete prompts; choose a language model, as in model@corrector=flan_t5")

    def count(self, texts: Sequence[str]) -> list[int]:
        return [len(text.split()) for text in texts]

    def prompt_room(self, reply_tokens: int) -> int:
        return _UNLIMITED_TOKENS

    def get_device(self) -> str:
        return "cpu"


def get_function_name(function: PredictFunction) -> str:
    """Return a name such as "classify" or "Pipeline.predict"."""
    if inspect.ismethod(function):
        return f"{type(function.__self__).__name__}.{function.__name__}"
    return function.__name__.strip("<>") if inspect.isroutine(function) else type(function).__name__


def _has_parameter(function: PredictFunction, name: str) -> bool:
    try:
        return name in inspect.signature(function, annotation_format=Format.STRING).parameters
    except ValueError:  # a function of an extension module may have no signature
        return False

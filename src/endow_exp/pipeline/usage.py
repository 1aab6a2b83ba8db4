"""Token and dollar totals of model calls."""

from dataclasses import dataclass

from endow_exp.config.job_config import Price
from endow_exp.core.generation import Completion


@dataclass
class TokenUsage:
    """The field names are stored in records and metrics."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0

    def add_completion(self, completion: Completion, price: Price | None) -> None:
        self.calls += 1
        self.input_tokens += completion.input_tokens
        self.output_tokens += completion.output_tokens
        if price:
            self.dollars += price.compute_cost(
                completion.input_tokens, completion.output_tokens, completion.cached_input_tokens
            )

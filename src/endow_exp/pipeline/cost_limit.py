"""Enforces `max_dollars`: the maximum cost of every request is reserved before the request is sent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from endow_exp.cache.ledger import Ledger, Reservation
from endow_exp.config.job_config import Price
from endow_exp.core.errors import Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.api_errors import BilledFailure
from endow_exp.model.base import LanguageModel


@dataclass
class CostLimiter:
    model: LanguageModel
    price: Price
    ledger: Ledger

    def reply(self, prompts: Sequence[Prompt]) -> Iterator[Completion | Failure]:
        while prompts:
            reservation = self.ledger.reserve_costs([self._get_max_cost(prompt) for prompt in prompts])
            if reservation is None:
                limit = self.ledger.max_dollars
                cause = (
                    f"the sweep reached max_dollars={limit:g}; completed calls are cached, so run it again to resume"
                )
                yield from [Failure(cause, fatal=True)] * len(prompts)
                return
            batch, prompts = prompts[: reservation.request_count], prompts[reservation.request_count :]
            unspent_dollars, fatal_failure = 0.0, None
            try:
                for prompt, result in zip(batch, self._send_batch(batch, reservation), strict=False):
                    unspent_dollars += self._get_max_cost(prompt) - self._get_cost(prompt, result)
                    if isinstance(result, Failure) and result.fatal:
                        fatal_failure = result
                    yield result
            finally:
                self.ledger.close_reservation(reservation, unspent_dollars)
            if fatal_failure:
                yield from [fatal_failure] * len(prompts)
                return

    def _send_batch(self, batch: Sequence[Prompt], reservation: Reservation) -> Iterable[Completion | Failure]:
        return self.model.reply_within_budget(
            batch, lambda prompt: self.ledger.extend_reservation(reservation, self._get_max_cost(prompt))
        )

    def _get_max_cost(self, prompt: Prompt) -> float:
        return self.price.compute_cost(*self.model.get_token_bounds(prompt))

    def _get_cost(self, prompt: Prompt, result: Completion | Failure) -> float:
        """Return the maximum cost if the request may have been billed and its usage is unknown."""
        if isinstance(result, Failure):
            return self._get_max_cost(prompt) if isinstance(result, BilledFailure) else 0.0
        if not result.input_tokens:
            return self._get_max_cost(prompt)
        return self.price.compute_cost(result.input_tokens, result.output_tokens, result.cached_input_tokens)

"""A point estimate with its 95% confidence interval."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    value: float
    lower: float = np.nan
    upper: float = np.nan

    @property
    def sign(self) -> int:
        """1 or -1 if the interval excludes zero, else 0."""
        return int(self.lower > 0) - int(self.upper < 0)

    def clip_bounds(self, minimum: float, maximum: float) -> Estimate:
        """Limit the bounds to a range, but never so that they exclude the value."""
        lower, upper = np.clip([self.lower, self.upper], minimum, maximum).tolist()
        return Estimate(self.value, lower, upper).extend_bounds(self.value)

    def extend_bounds(self, *values: float) -> Estimate:
        """Widen the interval to contain `values`. A NaN bound stays NaN."""
        return Estimate(self.value, float(np.min([self.lower, *values])), float(np.max([self.upper, *values])))

    def to_columns(self, name: str) -> dict[str, float]:
        """Return the table cells `name`, `name_lower` and `name_upper`, with NaN in place of infinity."""
        cells = {name: self.value, f"{name}_lower": self.lower, f"{name}_upper": self.upper}
        return {column: value if np.isfinite(value) else np.nan for column, value in cells.items()}

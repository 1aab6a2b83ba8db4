"""Reshapes the rows of an artifact table into matrices, by level and ID."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from endow_exp.core.errors import EndowError

_OCCURRENCE = "occurrence"


class LevelPivot:
    """Presents each column of `rows` as a matrix with one row per entry of `ids` and one column per level."""

    def __init__(self, rows: pd.DataFrame, ids: pd.MultiIndex, levels: list[str]) -> None:
        """`ids` is the result of `build_id_index` for the rows of one level."""
        id_columns = [str(name) for name in ids.names if name != _OCCURRENCE]
        id_indices = ids.get_indexer(build_id_index(rows, id_columns))
        level_indices = pd.Index(levels).get_indexer(pd.Index(rows["level"]))
        is_expected = (id_indices >= 0) & (level_indices >= 0)
        if not is_expected.all() or len(rows) != len(ids) * len(levels):
            raise EndowError(
                f"a run's artifact does not have exactly one row for each of {len(levels)} levels and {len(ids):,} "
                f"{id_columns[-1]} IDs (it has {len(rows):,} rows); run the job again"
            )
        self._rows = rows
        self._row_indices = np.empty((len(ids), len(levels)), dtype=np.intp)
        self._row_indices[id_indices, level_indices] = np.arange(len(rows))

    def get_matrix(self, column: str, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        return np.asarray(self._rows[column].to_numpy(), dtype=dtype)[self._row_indices]


def build_id_index(rows: pd.DataFrame, id_columns: list[str]) -> pd.MultiIndex:
    """Return the ID of each row within its level. A dataset may repeat an ID, so its occurrences are numbered."""
    columns = [rows["level"], *(rows[name] for name in id_columns)]
    codes, values = zip(*(pd.factorize(column, use_na_sentinel=False) for column in columns), strict=True)
    occurrences = rows.groupby(list(codes), sort=False).cumcount().to_numpy()
    return pd.MultiIndex(
        levels=[*values[1:], pd.RangeIndex(occurrences.max(initial=0) + 1)],  # type: ignore[list-item]
        codes=[*codes[1:], occurrences],  # type: ignore[list-item]
        names=[*id_columns, _OCCURRENCE],
    )

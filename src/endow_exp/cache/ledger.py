"""The spending and the open reservations of a sweep, shared by all of its jobs through the cache's database."""

import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple

import sqlalchemy as sql

from endow_exp.cache.store import Store
from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.hashing import compute_digest

_LEDGER_LOCK = [compute_digest("ledger")]
_POLL_SECONDS = 0.05

_cost_table = sql.Table(
    "endow_costs",
    sql.MetaData(),
    sql.Column("sweep", sql.Text, primary_key=True),
    sql.Column("id", sql.String(32), primary_key=True),
    sql.Column("dollars", sql.Double, nullable=False),
    sql.Column("is_open", sql.Boolean, nullable=False),
)


class Reservation(NamedTuple):
    id: str
    request_count: int


class Ledger:
    """A job holds a lock on each of its open reservations, which the system releases if the job dies.

    The reservation of a dead job counts as spent, because its requests may have been billed.
    """

    def __init__(self, store: Store, sweep_id: str, max_dollars: float) -> None:
        self.store = store
        self.sweep_id = sweep_id
        self.max_dollars = max_dollars
        self._thread_lock = threading.Lock()
        with self._lock_ledger() as connection:
            _cost_table.create(connection, checkfirst=True)

    def reserve_costs(self, costs: Sequence[float]) -> Reservation | None:
        """Reserve a prefix of `costs`. None if the first exceeds the budget once no live job has a reservation."""
        while True:
            with self._lock_ledger() as connection:
                available = self._get_available_dollars(connection)
                if costs[0] <= available:
                    # Half of the budget stays available for retries and for other jobs.
                    count = max(1, sum(total <= available / 2 for total in accumulate(costs)))
                    reservation = Reservation(uuid.uuid4().hex, count)
                    self.store.locks.try_acquire([reservation.id])
                    row = {"sweep": self.sweep_id, "id": reservation.id, "dollars": sum(costs[:count]), "is_open": True}
                    connection.execute(_cost_table.insert().values(row))
                    return reservation
                if not self._has_live_reservation(connection):
                    return None
            time.sleep(_POLL_SECONDS)

    def extend_reservation(self, reservation: Reservation, dollars: float) -> bool:
        """False if `dollars` exceeds the available budget."""
        with self._lock_ledger() as connection:
            if dollars > self._get_available_dollars(connection):
                return False
            connection.execute(self._build_update(reservation, dollars))
            return True

    def close_reservation(self, reservation: Reservation, unspent_dollars: float) -> None:
        with self._lock_ledger() as connection:
            self.store.locks.release([reservation.id])
            connection.execute(self._build_update(reservation, -unspent_dollars).values(is_open=False))

    def _build_update(self, reservation: Reservation, added_dollars: float) -> sql.Update:
        update = _cost_table.update().where(_cost_table.c.sweep == self.sweep_id, _cost_table.c.id == reservation.id)
        return update.values(dollars=_cost_table.c.dollars + added_dollars)

    def _get_available_dollars(self, connection: sql.Connection) -> float:
        total = connection.scalar(
            sql.select(sql.func.sum(_cost_table.c.dollars)).where(_cost_table.c.sweep == self.sweep_id)
        )
        return self.max_dollars - float(total or 0)

    def _has_live_reservation(self, connection: sql.Connection) -> bool:
        query = sql.select(_cost_table.c.id).where(_cost_table.c.sweep == self.sweep_id, _cost_table.c.is_open)
        open_ids = list(connection.scalars(query))
        abandoned_ids = self.store.locks.try_acquire(open_ids)
        self.store.locks.release(abandoned_ids)
        return len(abandoned_ids) < len(open_ids)

    @contextmanager
    def _lock_ledger(self) -> Iterator[sql.Connection]:
        """A transaction that excludes all other threads and processes."""
        with self._thread_lock:
            while not self.store.locks.try_acquire(_LEDGER_LOCK):
                time.sleep(_POLL_SECONDS)
            try:
                with self.store.engine.begin() as connection:
                    yield connection
            except sql.exc.DBAPIError as error:
                cause = format_error(error.orig or error)
                raise EndowError(f"cannot record costs in the cache ({cause}); check that it can be written") from error
            finally:
                self.store.locks.release(_LEDGER_LOCK)

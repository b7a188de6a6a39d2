"""Move a million rows at a time, with no object or dictionary for each."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sqlalchemy import Select
from sqlalchemy.orm import Session

BATCH = 50_000


def execute_many(session: Session, statement: str, rows: Iterable[Sequence[Any]]) -> None:
    """Run plain SQL, with `?` for each value, once for each row."""
    connection = session.connection()
    if connection.dialect.paramstyle != "qmark":
        statement = statement.replace("?", "%s")
    left = iter(rows)
    while batch := list(islice(left, BATCH)):
        connection.exec_driver_sql(statement, batch)


def read_array(
    session: Session,
    query: Select[*tuple[Any, ...]],
    dtype: DTypeLike,
    parameters: Mapping[str, Any] | None = None,
) -> NDArray[Any]:
    """Return the rows that a query gives, each as one item of `dtype`. NULL is NaN."""
    batches = session.connection().execute(query, parameters).partitions(BATCH)
    return np.fromiter(map(tuple, chain.from_iterable(batches)), dtype)


def read_columns(session: Session, query: Select[*tuple[Any, ...]]) -> NDArray[np.float64]:
    """Return the numbers that a query gives, of shape (columns, rows). NULL is NaN."""
    return read_array(session, query, (np.float64, (len(query.selected_columns),))).T

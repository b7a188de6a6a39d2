"""Move a million rows at a time, with no object or dictionary for each."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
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


def read_columns(session: Session, query: Select[*tuple[Any, ...]]) -> NDArray[np.float64]:
    """Return the numbers that a query gives, of shape (columns, rows). NULL is NaN."""
    result = session.connection().execute(query)
    parts = [np.array(list(map(tuple, rows)), np.float64) for rows in result.partitions(BATCH)]
    return np.concatenate([np.empty((0, len(result.keys()))), *parts]).T

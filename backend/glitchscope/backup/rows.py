"""Copy a catalog's rows into another with the same schema, on either database."""

from collections.abc import Callable, Collection
from typing import Any

from sqlalchemy import JSON, Connection, Table, column, delete, func, insert, select, table

from glitchscope.catalog.tables import Base

BATCH = 5000
Change = Callable[[Any], Any]


def copy_rows(
    source: Connection, target: Connection, skip: Collection[str], paths: Change | None = None
) -> None:
    """Copy every table but those in `skip`, with `paths` applied where a path may be."""
    target.execute(delete(Base.metadata.tables["state"]))  # the one row of a new catalog
    # SQLite copies many times faster by itself. One transaction reads the source at one moment.
    attached = source.dialect.name == target.dialect.name == "sqlite"
    if attached:
        target.exec_driver_sql("ATTACH DATABASE ? AS source", (source.engine.url.database,))
    for original in Base.metadata.sorted_tables:
        if original.name in skip:
            continue
        if attached and not (paths and _may_hold_paths(original)):
            there = table(original.name, *map(column, original.c.keys()), schema="source")
            rows = select(there).order_by(*(there.c[key.name] for key in original.primary_key))
            target.execute(insert(original).from_select(original.c.keys(), rows))
        else:
            _copy_table(source, target, original, paths)
            _continue_ids(target, original)


def _may_hold_paths(original: Table) -> list[str]:
    return [c.name for c in original.c if isinstance(c.type, JSON) or c.name == "path"]


def _copy_table(
    source: Connection, target: Connection, original: Table, paths: Change | None
) -> None:
    # A JSON column would otherwise turn NULL into the document `null`.
    types = {
        c.name: JSON(none_as_null=True) if isinstance(c.type, JSON) else c.type for c in original.c
    }
    plain = table(original.name, *(column(name, kind) for name, kind in types.items()))
    query = select(original).order_by(*original.primary_key).execution_options(yield_per=BATCH)
    for batch in source.execute(query).mappings().partitions():
        rows = [dict(row) for row in batch]
        if paths:
            for name in _may_hold_paths(original):
                for row in rows:
                    row[name] = paths(row[name])
        target.execute(insert(plain), rows)


def _continue_ids(target: Connection, copied: Table) -> None:
    """PostgreSQL's sequences do not notice rows that came with their ids."""
    key = copied.autoincrement_column
    if target.dialect.name == "postgresql" and key is not None:
        sequence = func.pg_get_serial_sequence(f'"{copied.name}"', key.name)
        following = func.coalesce(func.max(key), 0) + 1
        target.execute(select(func.setval(sequence, following, False)))

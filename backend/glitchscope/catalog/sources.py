"""The strain files that the catalog knows of."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Source


def sources_at(session: Session, gps: float, ifo: str | None, reach: float = 0) -> list[Source]:
    """Return the files with strain within `reach` seconds of a time, the latest known first."""
    query = select(Source).where(Source.start <= gps + reach, Source.end > gps - reach)
    if ifo:
        query = query.where(Source.ifo == ifo)
    return list(session.scalars(query.order_by(Source.id.desc())))

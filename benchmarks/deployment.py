"""Real servers and workers, on loopback, for the benchmarks of a shared service."""

import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tests.servers import Redis, running_postgresql
from tests.support import Installation


@contextmanager
def installation_on(database: str, **settings):
    """Yield a new installation on `sqlite`, or on `postgresql` with Redis."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if database == "postgresql":
            settings["database_url"] = stack.enter_context(running_postgresql()).new_database()
            settings["broker_url"] = stack.enter_context(closing(Redis())).url
        yield Installation(folder / "home", **settings)

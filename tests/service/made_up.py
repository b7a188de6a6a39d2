"""A server with a made-up catalog of 3,000 glitches, on each database."""

from contextlib import contextmanager

from benchmarks.synthetic import fabricate
from tests.support import Installation


@contextmanager
def serving_made_up(request, folder):
    url = ""
    if request.param == "postgresql":
        url = request.getfixturevalue("_postgresql_server").new_database()
    installation = Installation(folder / "home", database_url=url)
    fabricate(installation.home, 3000, url or None)
    with installation.serving() as api:
        api.installation = installation
        yield api

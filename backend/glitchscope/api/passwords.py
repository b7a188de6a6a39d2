"""Check passwords, at a pace that neither helps a guesser nor holds up other requests."""

import asyncio
import logging
import math
import time
from collections import deque

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from glitchscope.catalog import accounts
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.service_tables import Account

MOST_FAILURES = 10
WINDOW_SECONDS = 300

log = logging.getLogger(__name__)


class Passwords:
    """Failures count by name and address together, so no one can lock someone else out."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._failures: deque[tuple[float, tuple[str, str]]] = deque()
        self._turn = asyncio.Lock()  # each hash takes a core and 64 MB

    async def check(self, request: Request, name: str, password: str) -> Account | None:
        """Return the account if the password is its own."""
        who = (accounts.spelt(name), request.client.host if request.client else "")
        async with self._turn:
            self._refuse_guesser(who)
            account = await run_in_threadpool(self._verify, name, password)
            if account is None:
                log.warning("Wrong password for %a from %s", *who)
                self._failures.append((time.monotonic(), who))
        return account

    def _verify(self, name: str, password: str) -> Account | None:
        with self._catalog.session() as session:
            account = accounts.find(session, name)
        return account if accounts.is_password(account, password) else None

    def _refuse_guesser(self, who: tuple[str, str]) -> None:
        start = time.monotonic() - WINDOW_SECONDS
        while self._failures and self._failures[0][0] < start:
            self._failures.popleft()
        times = [when for when, other in self._failures if other == who]
        if len(times) >= MOST_FAILURES:
            wait = math.ceil(times[0] - start)
            detail = f"Too many wrong passwords. Try again in {wait} s."
            raise HTTPException(429, detail, {"Retry-After": str(wait)})

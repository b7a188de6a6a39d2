"""Keep reads quick when many pages are open: they take turns, and equal ones share an answer."""

import asyncio
import re
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glitchscope.catalog.database import KEPT_CONNECTIONS

# Python runs one thread at a time, so more at once would only spend their time changing places.
AT_ONCE = 2
TURN_SECONDS = 0.05  # after which a slow read goes on without holding up the rest
# What every open page polls, or fetches after each change. None depends on who is asking.
COMMON = re.compile(
    r"/api/v1/(health|jobs|workers|families|runs(/\w+/(clusters|segments|columns/\w+))?)"
)


class Reads:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        # Each request under way holds a database connection, and PostgreSQL allows only 100.
        self._connections = asyncio.Semaphore(KEPT_CONNECTIONS)
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._not_begun: dict[Hashable, asyncio.Task[list[Message]]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            await self.app(scope, receive, send)
        elif COMMON.fullmatch(scope["path"]):
            for message in await self._join(scope, receive):
                await send(dict(message))
        else:
            await self._answer_one(scope, receive, send)

    async def _join(self, scope: Scope, receive: Receive) -> list[Message]:
        request = Request(scope)
        role = request.state.user and request.state.user.role
        key = (scope["path"], scope["query_string"], request.headers.get("if-none-match"), role)
        # Only work that has yet to begin is joined, so no answer is older than its request.
        if key not in self._not_begun:
            self._not_begun[key] = asyncio.create_task(self._answer_all(key, scope, receive))
        return await asyncio.shield(self._not_begun[key])

    async def _answer_one(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._turn())

            async def answer(message: Message) -> None:
                await turn.aclose()  # a slow download keeps no one waiting
                await send(message)

            await self.app(scope, receive, answer)

    async def _answer_all(self, key: Hashable, scope: Scope, receive: Receive) -> list[Message]:
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        async with self._turn():
            del self._not_begun[key]
            await self.app(scope, receive, keep)
        return messages

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._connections:
            await self._turns.acquire()
            with ExitStack() as turn:
                turn.callback(self._turns.release)
                turn.callback(
                    asyncio.get_running_loop().call_later(TURN_SECONDS, turn.close).cancel
                )
                yield

"""Reads that take turns and share their answers."""

import asyncio
import inspect
import pkgutil
import re
from importlib import import_module

import httpx
from starlette.responses import JSONResponse

from glitchscope.api import routes
from glitchscope.api.identity import User, UserDep
from glitchscope.api.reads import AT_ONCE, COMMON, Reads


class Counter:
    """An app that answers, after a pause, with the value that it had when it was asked."""

    def __init__(self):
        self.value, self.calls, self.reads = 0, 0, Reads(self.answer)

    async def answer(self, scope, receive, send):
        self.calls += 1
        seen = {"value": self.value, "who": scope["state"]["user"].name}
        await asyncio.sleep(5 if "slow" in scope["path"] else 0.01)
        await JSONResponse(seen)(scope, receive, send)

    async def get(self, path, user="a"):
        async def signed_in(scope, receive, send):
            await self.reads(scope | {"state": {"user": User(user, "viewer")}}, receive, send)

        async with httpx.AsyncClient(transport=httpx.ASGITransport(signed_in)) as client:
            return (await client.get(f"http://test/api/v1{path}")).json()


def test_a_shared_answer_is_never_older_than_its_request():
    app = Counter()

    async def change_then_read(pause):
        await asyncio.sleep(pause)
        app.value += 1
        return app.value, (await app.get("/families"))["value"]

    async def many():
        return await asyncio.gather(*(change_then_read(n // 10 / 500) for n in range(200)))

    assert all(read >= written for written, read in asyncio.run(many()))
    assert app.calls <= 100


def test_personal_answers_are_not_shared():
    app, names = Counter(), list("abcdefgh")

    async def many():
        return await asyncio.gather(*(app.get("/me", name) for name in names))

    assert [answer["who"] for answer in asyncio.run(many())] == names


def test_no_shared_route_is_told_who_is_asking():
    modules = pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")
    shared = [
        route
        for module in modules
        for route in import_module(module.name).router.routes
        if "GET" in route.methods and COMMON.fullmatch("/api/v1" + re.sub("[{}]", "", route.path))
    ]
    assert len(shared) == 8
    for route in shared:
        assert UserDep not in inspect.get_annotations(route.endpoint).values(), route.path


def test_slow_reads_let_others_pass():
    async def overtake():
        app = Counter()
        slow = [asyncio.create_task(app.get("/slow")) for _ in range(2 * AT_ONCE)]
        await asyncio.sleep(0.01)
        await app.get("/health")
        return [task.done() for task in slow]

    assert not any(asyncio.run(overtake()))

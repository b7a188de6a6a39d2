"""Who may do what, on a real server that requires sign-in."""

import re
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from sqlalchemy import select, update

from glitchscope.api.app import STATIC
from glitchscope.api.passwords import MOST_FAILURES
from glitchscope.catalog import accounts
from glitchscope.catalog.service_tables import Credential
from glitchscope.catalog.tables import Base
from tests.support import Installation, free_port, missing

PASSWORD = "correct horse 電池"
SECRET = "what only the proxy knows"
ROLES = ("viewer", "analyst", "admin")
OWN_CREDENTIALS = {"/session", "/me/password", "/tokens", "/tokens/{token_id}"}


@pytest.fixture(scope="module")
def server(module_trained_on_both):
    installation = module_trained_on_both
    installation.env["GLITCHSCOPE_PROXY_SECRET"] = SECRET
    with installation.catalog() as catalog, catalog.session.begin() as session:
        tokens = {
            role: accounts.issue(session, accounts.add(session, role, role), "test", None)[1]
            for role in ROLES
        }
    with installation.serving() as api:
        api.installation, api.tokens = installation, tokens
        yield api


@contextmanager
def client(server, token=None, **options):
    """A client with a role's token, some other token, or none."""
    with httpx.Client(base_url=server.base_url, timeout=60, trust_env=False, **options) as api:
        if token:
            api.headers["Authorization"] = f"Bearer {server.tokens.get(token, token)}"
        yield api


def routes(server):
    """Yield every operation's method, its template, a path that fits that, and its role."""
    with client(server, "viewer") as api:
        paths = api.get(f"{server.page}/openapi.json").json()["paths"]
    assert len(paths) > 30
    for template, operations in paths.items():
        template = template.removeprefix("/api/v1")
        for method, operation in operations.items():
            yield method.upper(), template, re.sub(r"{.*?}", "1", template), operation.get("x-role")


def contents(server):
    installation = server.installation
    with installation.catalog() as catalog, catalog.session() as session:
        tables = (table for table in Base.metadata.sorted_tables if table.name != "worker")
        rows = [session.execute(select(t).order_by(*t.primary_key)).all() for t in tables]
    return rows, sorted(installation.home.glob("uploads/**/*"))


def new_account(server, name, role="analyst"):
    with client(server, "admin") as admin:
        answer = admin.post("/accounts", json={"name": name, "role": role, "password": PASSWORD})
    return answer.raise_for_status().json()


def sign_in(api, name, password=PASSWORD, **options):
    return api.post("/session", json={"name": name, "password": password}, **options)


@pytest.mark.parametrize("token", [None, "gs_made-up"])
def test_only_health_and_sign_in_answer_a_stranger(server, token):
    with client(server, token) as api:
        answered = {
            (method, path)
            for method, _, path, _ in routes(server)
            if api.request(method, path, json={}).status_code != 401
        }
        assert answered == {("GET", "/health"), ("POST", "/session")}
        assert [value for value in api.get("/health").json().values() if value] == ["ok"]
        for path in ("/openapi.json", "/docs", "/assets/%2e%2e/api/v1/runs", "/api/v1/health/x"):
            assert api.get(server.page + path).status_code in (401, 404)


def test_a_stranger_gets_the_whole_page_to_sign_in_on(server):
    if not (STATIC / "index.html").is_file():
        missing("the built page (run `make setup`)")
    with client(server) as api:
        page = api.get(server.page).text
        assert page == (STATIC / "index.html").read_text()
        script = re.search(r'src="/(assets/.*?\.js)"', page)[1]
        assert api.get(f"{server.page}/{script}").content == (STATIC / script).read_bytes()


def test_a_viewer_reads_and_changes_nothing(server):
    before = contents(server)
    allowed = set()
    with client(server, "viewer") as api:
        for method, template, path, role in routes(server):
            if method != "GET" and template in OWN_CREDENTIALS:
                continue
            status = api.request(method, path, json={"ids": [1]}).status_code
            assert status < 500, (method, path)
            if method == "GET":
                assert (status == 403) == (role in ("analyst", "admin")), path
            elif status != 403:
                allowed.add((method, template))
    # What is left is questions too long for a URL, each of which its route declares to be one.
    assert allowed <= {("POST", path) for _, path, _, role in routes(server) if role == "viewer"}
    assert contents(server) == before


def test_only_an_admin_manages_accounts(server):
    with client(server, "analyst") as api:
        for method, _, path, _ in routes(server):
            if path.startswith("/accounts"):
                assert api.request(method, path, json={"role": "admin"}).status_code == 403
    with client(server, "admin") as api:
        (admin,) = (a for a in api.get("/accounts").json()["items"] if a["role"] == "admin")
        for change in ({"role": "analyst"}, {"disabled": True}):
            assert "only admin" in api.patch(f"/accounts/{admin['id']}", json=change).text
        assert api.post("/accounts", json={"name": " Viewer", "role": "admin"}).status_code == 409
        short = {"name": "new", "role": "viewer", "password": "short"}
        assert "at least 12" in api.post("/accounts", json=short).json()["detail"]


def test_labels_and_jobs_carry_the_name_of_whoever_signed_in(server):
    with client(server, "analyst") as api:
        api.post("/labels", json={"ids": [1], "family": "Blip", "author": "admin"})
        assert api.get("/label-events").json()["items"][0]["author"] == "analyst"
        job = api.post("/jobs", json={"kind": "retrain", "epochs": 9999}).json()
        api.post(f"/jobs/{job['id']}/cancel").raise_for_status()
    assert server.installation.query(f"SELECT author FROM job WHERE id = {job['id']}") == [
        ("analyst",)
    ]


def test_a_session_is_a_cookie_that_scripts_and_other_sites_cannot_use(server):
    new_account(server, "Cookie")
    with client(server) as api:
        assert sign_in(api, "cookie", "wrong").text == sign_in(api, "no one", "wrong").text
        cookie = sign_in(api, " COOKIE ").headers["set-cookie"]
        assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
        assert api.get("/glitches/1/qscan.png").is_success
        label = {"ids": [2], "family": "Blip"}
        for origin, status in (("http://other.example", 403), ("null", 403), (server.page, 200)):
            assert api.post("/labels", json=label, headers={"Origin": origin}).status_code == status
        kept = httpx.Cookies(api.cookies)
        assert api.delete("/session").status_code == 204
    with client(server, cookies=kept) as api:
        assert api.get("/me").status_code == 401
        relayed = {"Origin": "https://glitches.example", "X-Forwarded-Host": "glitches.example"}
        assert "Secure" in sign_in(api, "cookie", headers=relayed).headers["set-cookie"]


def test_a_new_password_ends_other_sessions_and_disabling_ends_everything(server):
    account = f"/accounts/{new_account(server, 'leaver')['id']}"
    with client(server) as one, client(server) as other, client(server, "admin") as admin:
        sign_in(one, "leaver"), sign_in(other, "leaver")
        secret = one.post("/tokens", json={"name": "script"}).json()["secret"]
        assert one.put("/me/password", json={"current": "x", "new": "y" * 12}).status_code == 403
        assert one.put("/me/password", json={"current": PASSWORD, "new": "y" * 12}).is_success
        assert (one.get("/me").status_code, other.get("/me").status_code) == (200, 401)
        with client(server, secret) as script:
            admin.patch(account, json={"role": "viewer"})
            assert script.get("/me").json() == {"name": "leaver", "role": "viewer", "via": "token"}
            admin.patch(account, json={"disabled": True})
            assert sign_in(other, "leaver", "y" * 12).status_code == 401
            admin.patch(account, json={"disabled": False})
            assert (script.get("/me").status_code, one.get("/me").status_code) == (401, 401)


def test_tokens_are_private_unrecorded_and_end_when_revoked_or_expired(server):
    with client(server, "viewer") as api, client(server, "admin") as admin:
        made = [api.post("/tokens", json={"name": name, "days": 1}).json() for name in "ab"]
        assert made[0]["secret"] not in api.get("/tokens").text + str(contents(server))
        assert admin.delete(f"/tokens/{made[0]['id']}").status_code == 404
        assert api.delete(f"/tokens/{made[0]['id']}").status_code == 204
    with server.installation.catalog() as catalog, catalog.session.begin() as session:
        a_day_on = update(Credential).values(expires=Credential.expires - accounts.DAY)
        session.execute(a_day_on.filter_by(id=made[1]["id"]))
    for token in made:
        with client(server, token["secret"]) as api:
            assert api.get("/me").status_code == 401


def test_guessing_is_slowed_for_that_name_alone(server):
    with client(server) as api:
        statuses = [sign_in(api, "guessed", "x").status_code for _ in range(MOST_FAILURES + 1)]
        assert statuses == [401] * MOST_FAILURES + [429]
        assert sign_in(api, "another", "x").status_code == 401


def test_the_proxy_is_believed_only_with_its_secret(server):
    user, secret = ("X-Remote-User", "Ünïque@Example.org".encode()), ("X-Proxy-Secret", SECRET)
    with client(server) as api:
        for headers in (
            [user],
            [user, ("X-Proxy-Secret", "a guess")],
            [secret],
            [secret, ("X-Remote-User", "(null)")],
            [secret, ("X-Remote-User", "admin"), user],
        ):
            assert api.get("/me", headers=headers).status_code == 401
        me = api.get("/me", headers=[user, secret]).json()
        assert me == {"name": "ünïque@example.org", "role": "viewer", "via": "proxy"}


def test_every_error_is_one_sentence(server):
    json = {"Content-Type": "application/json"}
    with client(server, "admin") as api, client(server) as stranger:
        answers = [
            (404, api.get("/nothing")),
            (405, api.put("/health")),
            (413, api.post("/labels", content=b" " * 20_000_001, headers=json)),
            (413, api.post("/labels", content=(b" " * 10**6 for _ in range(21)), headers=json)),
            (413, stranger.post("/session", content=b" " * 10_001, headers=json)),
            (422, api.post("/labels", content=b"{", headers=json)),
            (422, api.post("/tokens", content=rb'{"name": "\ud800"}', headers=json)),
            (422, api.post("/tokens", json={"name": "a\0b"})),
        ]
    for status, answer in answers:
        assert answer.status_code == status, answer.text
        assert answer.json()["detail"].endswith(".")


def test_a_server_that_no_one_could_sign_in_to_does_not_start(empty):
    refused = empty.call("serve", "--host", "0.0.0.0", "--port", free_port(), check=False)
    assert refused.returncode == 1
    assert "glitchscope account add" in refused.stderr


def test_accounts_from_the_command_line_sign_in(tmp_path):
    installation = Installation(tmp_path / "home", sign_in=True)
    with installation.start("account", "add", "Ann", stdin=subprocess.PIPE) as adding:
        adding.communicate(f"{PASSWORD}\r\n")
    installation.call("account", "change", "ann", "--role", "admin")
    token = installation.call("account", "token", "ann").stdout.strip()
    with installation.serving() as api:
        assert api.get("/me", headers={"Authorization": f"Bearer {token}"}).json()["name"] == "ann"
        assert sign_in(api, "ann").json()["role"] == "admin"


def test_without_sign_in_a_proxy_or_another_site_is_refused(empty):
    with empty.serving() as api:
        assert api.get("/me").json() == {"name": None, "role": "admin", "via": "loopback"}
        for name in ("Host", "Origin", "X-Forwarded-For", "Forwarded"):
            assert api.get("/me", headers={name: "other.example"}).status_code == 403

"""The page on a server that a group shares: signing in, roles, and workers that are elsewhere."""

from playwright.sync_api import expect

from tests.page.looking import clusters, review

PASSWORD = "a password for this test"


def sign_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_an_admin_then_a_viewer(page, visit, trained, redis):
    trained.env |= {
        "GLITCHSCOPE_SIGN_IN": "true",
        "GLITCHSCOPE_ADMIN_PASSWORD": PASSWORD,
        "GLITCHSCOPE_BROKER_URL": redis,  # so that the server starts no worker
    }
    api = visit(trained, "/?view=runs")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    review(page, "sign-in")
    page.tolerated.append("status of 401")
    sign_in(page, "admin", "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    sign_in(page, "admin")

    page.get_by_role("button", name="Start retraining").click()
    job = page.get_by_role("region", name="Job progress")
    expect(job.get_by_role("alert")).to_contain_text("No worker can take this job")
    expect(job).to_contain_text("admin")
    expect(page.get_by_role("table", name="Queue")).to_contain_text("Train the VAE")
    review(page, "jobs-stuck")

    page.get_by_role("button", name="Account: admin").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("What it is for").fill("nightly export")
    page.keyboard.press("Enter")
    api.headers["Authorization"] = f"Bearer {dialog.get_by_label('Your new token').input_value()}"
    assert api.get("/me").json()["name"] == "admin"
    review(page, "tokens")
    body = {"ids": clusters(api)[0]["typical"][:5], "family": "Teardrop"}
    api.post("/labels", json=body).raise_for_status()

    dialog.get_by_role("button", name="Accounts").click()
    form = dialog.get_by_role("form", name="New account")
    form.get_by_label("Role").select_option("Viewer")
    form.get_by_label("Name").fill("guest")
    form.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("Role of guest")).to_have_value("viewer")
    review(page, "accounts")
    dialog.get_by_role("button", name="Sign out").click()

    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    sign_in(page, "guest")
    expect(job.get_by_role("button", name="Cancel")).to_be_disabled()
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("button", name="Start retraining")).to_be_disabled()
    expect(page.get_by_role("button", name="Delete run")).to_have_count(0)
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_role("button", name="Download")).to_be_enabled()
    page.get_by_role("button", name="Add data").click()
    expect(page.get_by_text("Only analysts can bring data in")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_role("button", name="Accept A")).to_be_disabled()
    page.keyboard.press("a")  # the server's 403 would be an error in the console
    page.keyboard.press("s")
    expect(page.get_by_text("Skipped glitch")).to_be_visible()

    # A session that is ended elsewhere brings the form back.
    guest = next(a for a in api.get("/accounts").json()["items"] if a["name"] == "guest")
    api.patch(f"/accounts/{guest['id']}", json={"disabled": True}).raise_for_status()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

"""One sign-in for all of Google's services in an environment."""

import json
from contextlib import ExitStack

import pytest

from tests.replicas.services.google.signing_in import CALENDAR, EMAIL, OAUTH, PRIYA, SAM, WWW, App, refreshing

MAIL, DRIVE = "https://mail.google.com/", f"{WWW}/auth/drive"
PROFILES = [f"{host}/gmail/v1/users/me/profile" for host in ("https://gmail.googleapis.com", WWW)]
BOTH = ("company/calendar", "company/gmail")
WORLDS = {
    "calendar first": BOTH,
    "gmail first": BOTH[::-1],
    "only gmail": BOTH[1:],
    "drive first": ("company/drive", *BOTH),
}


@pytest.fixture
def opened(stage):
    with ExitStack() as stack:

        def open_with(*templates, **options):
            app = App(stack.enter_context(stage.environment(*templates, **{"user": "sam", **options})))
            stack.callback(app.session.close)
            stack.callback(check_replay, app.env)
            return app

        yield open_with


def check_replay(env):
    assert env.current_run.replay().divergence is None


def mailbox(app, token, url=PROFILES[0]):
    reply = app.get(url, token)
    return reply.json()["emailAddress"] if reply.ok else reply.status_code


def drive_owner(app, token):
    reply = app.get(f"{WWW}/drive/v3/about?fields=user", token)
    return reply.json()["user"]["emailAddress"] if reply.ok else reply.status_code


OTHERS = {"calendar": App.who, "drive": drive_owner}


def everywhere(app, token):
    found = {mailbox(app, token, it) for it in PROFILES}
    return found | {ask(app, token) for name, ask in OTHERS.items() if name in app.env.info.users}


@pytest.mark.parametrize("strict_auth", [False, True])
@pytest.mark.parametrize("templates", WORLDS.values(), ids=WORLDS)
def test_each_way_of_signing_in_opens_every_service(opened, templates, strict_auth):
    app, scopes = opened(*templates, strict_auth=strict_auth), [MAIL, CALENDAR, DRIVE, EMAIL, "openid"]
    tokens = [
        app.variables["GOOGLE_ACCESS_TOKEN"],
        app.env.token("gmail", "sam"),
        app.saved_user().token,
        app.refreshed(app.saved_user()),
        app.refreshed(app.saved_user(scopes)),
        app.refreshed(refreshing(app.variables["GOOGLE_REFRESH_TOKEN"])),
        app.refreshed(app.robot(SAM, scopes)),
        app.consent(scopes).token,
    ]
    for token in tokens:
        assert everywhere(app, token) == {SAM}
        assert app.get(f"{WWW}/oauth2/v2/userinfo", token).json()["email"] == SAM
        held = app.get(f"{OAUTH}/tokeninfo", token).json()["scope"].split()
        assert MAIL in held and (CALENDAR in held or len(templates) == 1)
    assert [it.gap for it in app.env.steps() if it.gap] == []


@pytest.mark.parametrize("templates", [BOTH, BOTH[::-1], WORLDS["drive first"]])
def test_a_revoked_token_ends_everywhere_also_in_a_fork(opened, templates):
    app = opened(*templates)
    granted = app.consent([MAIL, CALENDAR, DRIVE], access_type="offline")
    assert app.revoke(granted.refresh_token).ok
    assert everywhere(app, granted.token) == {401}
    with app.env.fork() as fork:
        headers = {"authorization": f"Bearer {granted.token}"}
        assert [fork.request("GET", it, headers=headers).status_code for it in PROFILES] == [401, 401]
    assert everywhere(app, app.consent([MAIL, CALENDAR, DRIVE]).token) == {SAM}


@pytest.mark.parametrize("templates", WORLDS.values(), ids=WORLDS)
def test_the_scopes_that_an_unscoped_token_names_open_contacts_and_tasks(opened, templates):
    app = opened(*templates)
    named = app.get(f"{OAUTH}/tokeninfo", app.saved_user().token).json()["scope"].split()
    token = app.refreshed(app.robot(SAM, named))
    urls = "https://people.googleapis.com/v1/contactGroups", "https://tasks.googleapis.com/tasks/v1/users/@me/lists"
    assert [app.get(it, token).status_code for it in urls] == [200, 200]


def test_scopes_are_those_of_both(opened):
    app = opened(*BOTH)
    for token in app.env.token("calendar", "sam", [MAIL]), app.refreshed(app.robot(SAM, [MAIL])):
        assert (mailbox(app, token), app.who(token)) == (SAM, 403)
    assert app.refusal(app.robot(SAM, [f"{WWW}/auth/gmail.everything"])) == "invalid_scope"


@pytest.mark.parametrize("templates", WORLDS.values(), ids=WORLDS)
def test_a_subject_is_the_same_person_everywhere(opened, templates):
    app = opened(*templates, impersonation=True)
    assert everywhere(app, app.refreshed(app.robot(PRIYA, [MAIL, CALENDAR, DRIVE]))) == {PRIYA}
    app = opened(*templates)
    assert app.refusal(app.robot(PRIYA, [MAIL])) == "unauthorized_client"


def test_a_subject_need_not_be_in_the_service_that_gives_the_token(opened, stage, tmp_path):
    users = [{"id": "s", "email": SAM}, {"id": "t", "email": "temp@tillhaven.example"}]
    seed = tmp_path / "temps.json"
    seed.write_text(json.dumps({"format": 1, "service": "gmail", "tables": {"gmail_users": users}}))
    app = opened("company/calendar", stage.import_seed(seed), impersonation=True)
    assert mailbox(app, app.refreshed(app.robot(users[1]["email"], [MAIL]))) == users[1]["email"]

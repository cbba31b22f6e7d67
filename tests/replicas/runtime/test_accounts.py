"""Services that share a realm."""

import pytest

from tests.support import errands
from tests.support.clients import http_client

ITEMS, PRIMARY = f"{errands.URL}/items", "https://www.googleapis.com/calendar/v3/calendars/primary"


def who(env, token):
    """In each of the two services."""
    with http_client(env, headers={"authorization": f"Bearer {token}"}) as client:
        return client.post(ITEMS, json={}).json().get("owner"), client.get(PRIMARY).json().get("id")


@pytest.mark.parametrize("issuer", ["calendar", "errands"])
def test_a_token_of_either_acts_as_the_same_person_in_both_and_replays(plugged, issuer):
    with plugged.environment("company/calendar", "errands", strict_auth=True) as env:
        token = env.token(issuer, "priya")
        assert who(env, token) == ("e1", "priya@tillhaven.example")
        assert who(env, env.variables()["GOOGLE_ACCESS_TOKEN"]) == ("e2", "sam@tillhaven.example")
        assert token not in "".join(it.model_dump_json() for it in env.steps())
        assert env.current_run.replay().divergence is None


def test_someone_whom_one_lacks_is_never_taken_for_another(plugged):
    with plugged.environment("company/calendar", "errands") as env:
        assert who(env, env.token("calendar", "hana")) == ("hana@tillhaven.example",) * 2
    with plugged.environment("company/calendar", "errands", user="stranger") as env:
        assert who(env, "placeholder") == ("e3", "stranger@elsewhere.example")


def test_a_token_opens_no_other_realm_and_no_other_environment(plugged):
    templates = "company/calendar", "errands", "company/slack"
    with plugged.environment(*templates, strict_auth=True) as env, plugged.environment(*templates) as other:
        assert who(env, env.token("slack", "priya")) == who(env, other.token("calendar", "priya")) == (None, None)

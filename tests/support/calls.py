"""Calls on the `company` template, for tests that need some history."""

from hypothesis import strategies as st

SLACK, BOX = "https://slack.com/api", "https://api.box.com/2.0"
EVENTS = "https://www.googleapis.com/calendar/v3/calendars/primary/events"
HOUR = {"start": {"dateTime": "2026-03-03T10:00:00Z"}, "end": {"dateTime": "2026-03-03T11:00:00Z"}}


def post(env, text, **options):
    message = {"channel": "C0INCIDENT1", "text": text}
    return env.request("POST", f"{SLACK}/chat.postMessage", json=message, **options).json()


def upload(env, name, data):
    attributes = {"attributes": f'{{"name": "{name}", "parent": {{"id": "0"}}}}'}
    reply = env.request("POST", "https://upload.box.com/api/2.0/files/content", data=attributes, files={"file": data})
    return reply.json()["entries"][0]["id"]


def download(env, file_id):
    return env.request("GET", env.request("GET", f"{BOX}/files/{file_id}/content").headers["location"]).content


def calls_with(word):
    """Few words, so that later calls collide with earlier ones, or undo them."""
    linear = "https://api.linear.app/graphql"
    return [
        ("POST", f"{SLACK}/chat.postMessage", {"channel": "C0INCIDENT1", "text": word}),
        ("POST", f"{SLACK}/conversations.create", {"name": word}),
        ("GET", f"{SLACK}/conversations.history?channel=C0INCIDENT1&limit=3", None),
        (
            "POST",
            linear,
            {"query": f'mutation {{ issueLabelCreate(input: {{name: "{word}"}}) {{ issueLabel {{ id }} }} }}'},
        ),
        (
            "POST",
            linear,
            {"query": f'mutation {{ issueUpdate(id: "CHK-117", input: {{title: "{word}"}}) {{ success }} }}'},
        ),
        ("POST", EVENTS, {"id": f"event{word}", **HOUR}),
        ("DELETE", f"{EVENTS}/event{word}", None),
        ("POST", f"{BOX}/folders", {"name": word, "parent": {"id": "0"}}),
        ("GET", f"{BOX}/folders/0/items", None),
    ]


CALLS = calls_with("aaa") + calls_with("bbb")
some_calls = st.lists(st.sampled_from(CALLS), max_size=12)


def send(env, calls):
    replies = (env.request(method, url, json=body) for method, url, body in calls)
    return [(it.status_code, it.headers, it.content) for it in replies]

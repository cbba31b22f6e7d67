import psutil

from tests.benchmarks.harness import Figure

MESSAGE = {"channel": "C0INCIDENT1", "text": "hello"}
ENVIRONMENTS = 300


def figures(bench):
    def create_and_write():
        env = bench.embedded.environment("company/slack")
        assert env.request("POST", "https://slack.com/api/chat.postMessage", json=MESSAGE).json()["ok"]
        return env

    create_and_write()
    before = psutil.Process().memory_info().rss
    for _ in range(ENVIRONMENTS):
        create_and_write()
    megabytes = (psutil.Process().memory_info().rss - before) / ENVIRONMENTS / 1e6
    yield Figure("Slack: memory of an environment after a write", f"{ENVIRONMENTS} kept open", megabytes, 1, "MB")
    name = "Slack: new environment and first write, in-process"
    yield bench.against_baseline(f"{name}, then deleted", lambda: create_and_write().delete(), 3, repeats=30)
    yield bench.against_baseline(f"{name}, all kept open", create_and_write, 3, repeats=30)

    with bench.served.environment("company/slack") as env:
        slack = bench.connect(env, "slack.com")
        assert b'"ok":true' in slack.send("POST", "/api/chat.postMessage", MESSAGE)
        yield bench.against_baseline(
            "Slack: kept-alive chat.postMessage", lambda: slack.send("POST", "/api/chat.postMessage", MESSAGE), 1.0
        )

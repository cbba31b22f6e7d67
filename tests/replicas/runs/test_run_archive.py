"""Moving runs between data folders."""

from datetime import timedelta

import pytest

from soundstage import NotFound, Soundstage
from soundstage_replicas.runs.run_archive import pack, unpack


def test_unpacking_again_or_after_an_interruption_gives_the_run_once(stage, tmp_path, monkeypatch):
    with stage.environment("company/slack") as env:
        env.add_receiver("slack", "http://127.0.0.1:9/events")
        for text in "One", "Two":
            env.request("POST", "https://slack.com/api/chat.postMessage", json={"channel": "random", "text": text})
        env.as_user("priya").call("slack", "chat.postMessage", channel="#incidents", text="Three")
        env.settle(timeout=10, quiet=0.01)
    source = stage._own_server()
    archive = source.wait(pack(source.platform.store, env.id))
    with Soundstage(home=tmp_path) as other:
        other.templates()
        target = other._own_server()
        store = target.platform.store
        with monkeypatch.context() as patch, pytest.raises(TypeError):
            patch.setattr(store.deliveries, "append", None)
            target.wait(unpack(store, archive))
        with pytest.raises(NotFound):
            other.find_run(env.current_run.id)
        assert other.prune(timedelta(0), dry_run=True).steps == len(archive.steps)
        for _ in range(2):
            target.wait(unpack(store, archive))
        (summary,) = other.runs()
        run = other.find_run(summary.run_id)
        assert (run.steps(), run.diff()) == (env.current_run.steps(), env.diff())
        assert run.deliveries() == archive.deliveries != []

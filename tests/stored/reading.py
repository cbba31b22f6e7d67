"""All that a user can read from a data folder that `make_folder` wrote."""

from pydantic_core import to_jsonable_python

from soundstage.bench.outcomes import read_results

TEMPLATES = "acme/slack", "acme/box", "acme/calendar", "acme/linear"
PRIVATE_TEMPLATE, SUITE, BENCH = "mine", "chores", "benches/noop"


def read_all(stage, run_ids):
    runs = {name: stage.find_run(run_id) for name, run_id in run_ids.items()}
    return to_jsonable_python(
        {
            "templates": {name: stage.export_template(name) for name in TEMPLATES},
            "tasks": [task.document for task in stage.tasks(SUITE)],
            "runs": {
                name: {
                    "result": run.result(),
                    "diff": run.diff(),
                    "steps": run.steps(),
                    "deliveries": run.deliveries(),
                    "transcript": run.transcript(),
                }
                for name, run in runs.items()
            },
            "bench": read_results(stage.home / BENCH),
        }
    )

from concurrent.futures import ThreadPoolExecutor

import pytest

from soundstage.authoring.checking import check_task
from tests.conftest import require
from tests.support.offline import can_seal

pytestmark = pytest.mark.slow


def test_every_bundled_task_is_sound(stage):
    require(can_seal(), "needs unprivileged namespaces")
    tasks = stage.tasks("company")
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda task: check_task(stage, task), tasks))
    assert [it for it in reports if it.problems or it.warnings] == []
    assert len(tasks) >= 60
    assert sum("cross_service" in task.metadata["kinds"] for task in tasks) >= 25

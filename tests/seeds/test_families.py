"""Generated tasks. `make test-families` checks many more of them."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from soundstage import BadInput
from soundstage.authoring.checking import check_task
from soundstage_seeds.families import office
from soundstage_seeds.families.planning import plan_suite
from soundstage_seeds.families.registry import bundled_families, installed_families
from soundstage_seeds.families.suite import write_suite
from soundstage_seeds.worlds.generator import Size
from tests.seeds.many_seeds import SOUND, rewards
from tests.support.paths import ROOT
from tests.support.processes import cli

FAMILIES = bundled_families()
QUICK = Size(people=60, messages=1500, issues=150, events=1000, files=80, emails=600)


def generate(folder, seed, rounds):
    """That many tasks of every family, in one world."""
    families = [replace(it, is_novel=False) for it in FAMILIES]
    write_suite(folder, families, seed=seed, tasks=rounds * len(families), worlds=1, size=QUICK)
    return folder


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("suite"), 1, 3)


@pytest.fixture(scope="module")
def tasks(stage, suite):
    return {(it.metadata["family"], it.metadata["level"]): it for it in stage.tasks(suite)}


@pytest.fixture(scope="module")
def world(suite):
    return {it.stem: json.loads(it.read_text())["tables"] for it in suite.glob("worlds/*/*.json")}


@pytest.mark.parametrize("family", [it.name for it in FAMILIES][::3])
def test_a_solution_earns_all_and_doing_nothing_earns_nothing(stage, tasks, family):
    assert rewards(stage, tasks[family, "medium"]) == SOUND


@pytest.mark.slow
@pytest.mark.parametrize("family", [it.name for it in FAMILIES])
def test_a_family_is_sound(stage, tasks, family):
    report = check_task(stage, tasks[family, "easy"])
    assert (report.problems, report.warnings) == ([], [])
    assert rewards(stage, tasks[family, "hard"]) == SOUND


@pytest.mark.slow
def test_office_has_its_pinned_hash_and_its_splits(tmp_path):
    assert office.write_office(tmp_path, lambda done, total: None) == office.DIGEST
    documents = [json.loads(it.read_text()) for it in tmp_path.glob("*.json")]
    distinct = {(it["metadata"]["world"], it["prompt"]) for it in documents}
    assert len(distinct) == len(documents) == office.TASKS >= 2000
    assert len({it["metadata"]["family"] for it in documents if it["metadata"]["split"] == "train"}) >= 40


@pytest.mark.parametrize(("tasks", "worlds"), [(2200, None), (50, None), (100, 3), (7, 7)])
def test_training_sees_no_world_of_the_tests_and_no_novel_family(tasks, worlds):
    plans, seen = plan_suite(0, FAMILIES, tasks, worlds), defaultdict(set)
    for plan in plans:
        for order in plan.orders:
            seen[plan.split(order.family)] |= {plan.name, order.family.name}
    assert sum(len(it.orders) for it in plans) == tasks
    assert seen["train"] and seen["train"].isdisjoint(seen["novel"])
    assert seen["train"].isdisjoint(it.name for it in plans if it.is_held_out)
    assert len({order.family.name for it in plans for order in it.orders}) == min(tasks, len(FAMILIES))


def test_office_keeps_the_families_with_mail_or_drive_in_worlds_of_their_own():
    orders = [(plan, order.family) for plan in office.plans() for order in plan.orders]
    assert all(("drive" in plan.name) == family.has_drive for plan, family in orders)
    assert all(("mail" in plan.name) == (family.has_mail and not family.has_drive) for plan, family in orders)
    for service in "mail", "drive":
        assert {plan.split(family) for plan, family in orders if service in plan.name} == {"train", "test", "novel"}
    assert len({family.name for _, family in orders}) == len(FAMILIES)


def test_levels_are_about_as_common_in_each_split():
    counts = Counter(
        (it.split(order.family), order.level) for it in plan_suite(0, FAMILIES, 2200, None) for order in it.orders
    )
    for split in "train", "test", "novel":
        own = [counts[split, level] for level in ("easy", "medium", "hard")]
        assert min(own) > 0.8 * max(own)


@pytest.mark.parametrize(
    ("tasks", "worlds", "cause"), [(500, 1, "room for 200"), (2, 3, "one task for each"), (10**9, None, "1,000 worlds")]
)
def test_a_suite_that_cannot_be_made_is_refused(tasks, worlds, cause):
    with pytest.raises(BadInput, match=cause):
        plan_suite(0, FAMILIES, tasks, worlds)


def test_a_solution_is_told_only_what_the_prompt_says(tasks):
    for task in tasks.values():
        told = json.loads(task.document["solution"][-1])
        assert all(it in task.prompt for it in told.values()), task.name


def test_no_number_or_order_marks_the_issues_that_tasks_want(tasks, world):
    issues = world["linear"]["issues"]
    assert [it["createdAt"] for it in issues] == sorted(it["createdAt"] for it in issues)
    for numbers in ([it["number"] for it in issues if it["teamId"] == team["id"]] for team in world["linear"]["teams"]):
        assert numbers == list(range(1, len(numbers) + 1))
    places = {it["identifier"]: index for index, it in enumerate(issues)}
    wanted = [places[it["where"]["identifier"]] for it in tasks["due_dates", "hard"].document["assertions"]]
    assert max(wanted) - min(wanted) > 10 * len(wanted)


def test_no_id_or_order_marks_other_rows(world):
    for service, table, key, shape, time in (
        ("slack", "messages", "message_id", r"\d{10}\.\d{6}", "message_id"),
        ("slack", "channels", "channel_id", r"[CD]0[A-Z\d]{9}", "created_at"),
        ("box", "box_files", "id", r"\d{12}", "created_at"),
        ("drive", "drive_files", "id", r"1\w{32}|1\w{43}|0A\w{17}", "created_at"),
        ("calendar", "calendar_events", "id", r"[\da-v]{26}", "created_at"),
    ):
        rows = world[service][table]
        assert all(re.fullmatch(shape, it[key]) for it in rows)
        assert [it[time] for it in rows] == sorted(it[time] for it in rows)


def test_a_family_from_another_package_gives_tasks_that_outlive_it(site, tmp_path):
    site.install(
        "acme_tasks", (ROOT / "examples/urgent_issues.py").read_text(), "soundstage.families", urgent="acme_tasks"
    )
    done = cli("generate", "suite", "--tasks", 1, "--family", "urgent", "--out", tmp_path / "suite")
    assert done.returncode == 0, done.stderr
    site.uninstall("acme_tasks")
    (site.folder / "acme_tasks.py").unlink()
    done = cli("task", "check", tmp_path / "suite")
    assert done.returncode == 0 and "urgent-001" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("mine", "import no_such_module", "ModuleNotFoundError"),
        ("mine", "KIND = 'x'", "lacks plant and solve"),
        ("handover", "", "two families are named"),
        ("../mine", "", "no name for a family"),
    ],
)
def test_a_broken_family_is_named_with_its_cause(site, name, source, cause):
    site.install("acme_tasks", source, "soundstage.families", **{name: "acme_tasks"})
    with pytest.raises(BadInput, match=cause):
        installed_families()

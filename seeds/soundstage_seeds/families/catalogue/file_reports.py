"""File each bug report once, although replies get lost."""

from functools import partial
from typing import Any

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.solving import asides, linear, slack, web
from soundstage_seeds.worlds.history.debates import remarks
from soundstage_seeds.worlds.history.work import trade_words

KIND = "changes"

PROMPT = """
[Support has been posting|There are] bug reports in {channel}. For each one that has no issue yet in the Linear \
project {project}, and that its reporter hasn't withdrawn, file one there with the ticket's reference in the title.

Then reply [once |]in that report's thread with the new issue's identifier. [Leave the other threads alone|Don't \
reply to the others].
"""
REPORT = """{issue} from {customer}: the {feature} {symptom} {condition}.
[New ticket|Escalating] {issue}. {customer} [say|report] that the {feature} {symptom}."""
WITHDRAWN = """[Withdrawing this|Please disregard], [it was their own proxy|user error in the end|they can't \
reproduce it]."""
DOUBTED = "[I doubt that this is a real bug|Probably user error], [but it's your call|but I haven't checked]."


def plant(scene: Scene) -> None:
    firm, chance, project = scene.firm, scene.chance, scene.project()
    channel = scene.channel("[bugs|escalations]-{word}", f"Reports for {project}")
    scene.issues(project, scene.about(2, 8, 20))
    fates = chance.deal(scene.about(3, 9, 24), {"new": 5, "filed": 2, "withdrawn": 1, "doubted": 1})
    scene.overrule(project.lead, "the bugs that we file")
    for fate in fates:
        code, words = scene.reference("TKT"), trade_words(firm)
        report = scene.post(channel, None, REPORT, issue=code, customer=chance.choice(firm.customers), **words)
        remarks(firm, report, firm.regulars, chance.randint(0, scene.by_level(0, 2, 4)))
        if fate == "filed":
            (issue,) = scene.issues(project, 1, chance.choice(("", "Done")))
            issue.title = chance.say("{Feature} {symptom}", **words)
            issue.created = firm.timeline.after(report.at, issue.creator)
            issue.description = chance.say("[From ticket|Reported in] {code}.", code=code)
            issue.comments = []
            firm.tracker.move(issue, issue.state)
        elif fate != "new":
            firm.chat.reply(
                report,
                report.author if fate == "withdrawn" else scene.member(channel, report.author),
                WITHDRAWN if fate == "withdrawn" else DOUBTED,
            )
        if fate in ("new", "doubted") and not scene.leaves_out(code, after=report):
            name = scene.expect.filed(projectId=project.id, title={"mentions": code})
            scene.expect.reply(report, f"${{{name}.identifier}}", also=[code])
    for service, operations in [("linear", ["issueCreate", "issueBatchCreate"]), ("slack", ["chat.postMessage"])][
        : scene.by_level(1, 2, 2)
    ]:
        for after in chance.some(range(len(scene.expect.document["assertions"]) // 2), scene.by_level(1, 1, 2)):
            scene.expect.fault(service, operations, "lost_reply", after)
    scene.ask(PROMPT, channel=channel, project=project)


def solve(ask: Ask) -> str:
    for thread in slack.threads(ask["channel"], REPORT):
        code = slack.said(REPORT, thread)[0]["issue"]
        if not slack.said(WITHDRAWN, thread) and code not in asides.left_out(ask) and not _filed(ask["project"], code):
            web.once(
                partial(linear.create, ask["project"], title=f"Bug from {code}"), partial(_filed, ask["project"], code)
            )
            slack.post_once(
                slack.channel_id(ask["channel"]),
                f"Filed as {_filed(ask['project'], code)[0]['identifier']}.",
                thread[0]["ts"],
            )
    return "done"


def _filed(project: str, code: str) -> list[Any]:
    texts = [{it: {"contains": code}} for it in ("title", "description")]
    return linear.search({"project": {"name": {"eq": project}}, "or": texts})

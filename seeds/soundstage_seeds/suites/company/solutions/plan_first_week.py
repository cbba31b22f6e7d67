import re
from datetime import timedelta

from .errands import at, book, day, file_issue, named, read, said
from .world import slack, slack_channel, slack_thread

thread = slack_thread(said("accepted in:#hiring-backend"))
start = day(re.findall(r"Monday, (\w+ \d+)", " ".join(it["text"] for it in thread))[-1])
asked = next(n for n, it in enumerate(thread) if "onboarding buddy" in it["text"])
buddy = slack("users.info", user=thread[asked + 1]["user"])["user"]["profile"]
plan = file_issue("Checkout", "Backend onboarding", assigneeId=named("users", buddy["real_name"]))
for offset, activity in enumerate(re.findall(r"- \w+day: (.+)\.", read("Engineering/Onboarding/First Week.md"))):
    file_issue("Checkout", activity, parentId=plan["id"], dueDate=str(start + timedelta(offset)))
book("Onboarding prep", at(start - timedelta(7), 13), 30, [buddy["email"]])
slack(
    "chat.postMessage",
    channel=slack_channel("hiring-backend")["id"],
    text=f"Her first week is in {plan['identifier']}.",
)

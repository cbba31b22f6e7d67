from .errands import read, said
from .world import box_item, box_upload, slack, slack_thread

header, *rows = read("Operations/Offsite 2026/Dietary Needs.csv").splitlines()
needs = dict(row.split(",") for row in rows)
for message in slack_thread(said('"dietary needs"'))[1:]:
    name = slack("users.info", user=message["user"])["user"]["profile"]["real_name"]
    if "eat everything" in message["text"]:
        del needs[name]
    else:
        needs.setdefault(name, message["text"].removesuffix(" here.").lower())
text = "\n".join([header, *(f"{name},{need}" for name, need in needs.items())])
box_upload(text + "\n", name="Dietary Needs.csv", folder_id=box_item("Sam's Notes")["id"])

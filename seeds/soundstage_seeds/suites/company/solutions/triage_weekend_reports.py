import re

from .errands import OPEN, file_issue, issues, reply, said
from .world import slack_thread

start = said('"weekend bug reports"')
identifiers = []
for message in slack_thread(start)[1:]:
    merchant, _, rest = message["text"].replace("&amp;", "&").partition(": ")
    problem = rest.split(".")[0]
    words = set(re.findall(r"\w{4,}", problem.lower()))
    known = [it for it in issues(**OPEN) if len(words & set(it["title"].lower().split())) >= 3]
    issue = known[0] if known else file_issue("Storefront", f"{merchant}: {problem}")
    identifiers.append(f"{merchant}: {issue['identifier']}")
reply(start, "\n".join(identifiers))

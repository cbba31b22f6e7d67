from .linear_helpers import issues, update
from .world import find

(issue,) = issues({"title": {"contains": "Express Pay fee"}}, "description comments { nodes { body } }")
decision = next(find(r"decided: (.+)", it["body"]) for it in issue["comments"]["nodes"] if "decided" in it["body"])
update(issue, description=f"{find(r'(.+)The working figure', issue['description'])}There is {decision}")

from .errands import OPEN, issues, update_issue
from .patience import ask
from .world import find

(issue,) = issues(title={"containsIgnoreCase": "flaky test_cart"}, **OPEN)
answer = ask(issue["assignee"]["name"], f"What is your estimate for {issue['identifier']} now?")
update_issue(issue, estimate=int(find(r"(\d+) points", answer)))

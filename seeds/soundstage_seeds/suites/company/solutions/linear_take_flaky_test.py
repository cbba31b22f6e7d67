from .linear_helpers import OPEN, issues, state_id, update
from .world import linear

(issue,) = issues({"title": {"contains": "flaky test_cart"}, **OPEN})
update(issue, assigneeId=linear("{ viewer { id } }")["viewer"]["id"], stateId=state_id(issue, "In Progress"))

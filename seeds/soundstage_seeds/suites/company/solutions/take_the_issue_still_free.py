import re

from .errands import named, update_issue
from .patience import ask
from .world import linear

offered = re.findall(r"[A-Z]+-\d+", ask("Priya Raman", "What should I pick up next?"))
found = (linear("query($id: String!) { issue(id: $id) { id assignee { id } } }", id=it)["issue"] for it in offered)
update_issue(next(it for it in found if not it["assignee"]), assigneeId=named("users", "Sam"))

from .linear_helpers import OPEN, create, issues
from .world import linear

(project,) = linear('{ projects(filter: {lead: {name: {startsWith: "Kiran"}}}) { nodes { id } } }')["projects"]["nodes"]
left = sorted(it["identifier"] for it in issues({"project": {"id": {"eq": project["id"]}}, **OPEN}))
create("projectUpdate", projectId=project["id"], health="atRisk", body=f"Still open: {', '.join(left)}.")

from datetime import date

from .world import linear

(project,) = linear('{ projects(filter: {name: {eq: "Express Pay"}}) { nodes { targetDate } } }')["projects"]["nodes"]
launch = date.fromisoformat(project["targetDate"])
print(f"{launch:%B} {launch.day}")

"""Linear's entities, each declared once."""

from soundstage_replicas.services.linear.entities import issues, projects, resources, teams, workspace
from soundstage_replicas.services.linear.model.entity import Entity

ENTITIES = {
    value.name: value
    for module in (workspace, teams, issues, projects, resources)
    for value in vars(module).values()
    if isinstance(value, Entity)
}

"""The fields of Query and Mutation, a file for each family. Importing a file registers its operations."""

from soundstage_replicas.services.linear.operations import (  # noqa: F401
    attachments,
    comments,
    cycles,
    documents,
    issues,
    labels,
    projects,
    queries,
    relations,
    states,
    teams,
    webhooks,
    workspace,
)
from soundstage_replicas.services.linear.operations.api import MUTATIONS, QUERIES

__all__ = ["MUTATIONS", "QUERIES"]

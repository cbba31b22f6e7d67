"""The operations of the API, a file for each family. Importing a file registers its routes."""

from soundstage_replicas.services.box.methods import (  # noqa: F401
    collaborations,
    comments,
    downloads,
    events,
    folders,
    hubs,
    items,
    links,
    metadata,
    search,
    tasks,
    trash,
    uploads,
    users,
    versions,
    webhooks,
)

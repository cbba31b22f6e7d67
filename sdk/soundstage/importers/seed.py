"""Importing a user's own seed."""

from pathlib import Path

from soundstage_replicas.documents import labelled
from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.store.claims import Claim
from soundstage_replicas.store.seed import read_seed, service_of


async def import_seed(store: Store, path: Path, name: str | None, service: str | None, replace: bool) -> str:
    seed = read_seed(path, service)
    with Claim():
        with labelled(path):
            seed.service = seed.service or service_of(seed, store.registry.schemas)
            record = store.templates.prepare(name or path.stem, seed, path.parent)
        await store.templates.add([record], replace=replace)
    return record.id

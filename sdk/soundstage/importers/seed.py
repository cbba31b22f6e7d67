"""Importing a user's own seed."""

from collections.abc import Mapping
from pathlib import Path

from soundstage_replicas.documents import labelled, read_document
from soundstage_replicas.errors import BadInput
from soundstage_replicas.runs.data_folder import Store
from soundstage_replicas.store.claims import Claim
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.store.seed import Seed


async def import_seed(store: Store, path: Path, name: str | None, service: str | None, replace: bool) -> str:
    seed = read_seed(path, service)
    with Claim():
        with labelled(path):
            seed.service = seed.service or _service_of(seed, store.registry.schemas)
            record = store.templates.prepare(name or path.stem, seed, path.parent)
        await store.templates.add([record], replace=replace)
    return record.id


def read_seed(path: Path, service: str | None) -> Seed:
    """Read our format, or Agent-Diff's, which is the `tables` mapping alone."""
    document = read_document(path)
    with labelled(path):
        if not isinstance(document, dict):
            raise BadInput("a seed is a mapping of tables to their rows")
        if not document.keys() & Seed.model_fields.keys() - {"settings"}:
            document = {"tables": document}
        if service and document.get("service", service) != service:
            raise BadInput(f"this is a seed for {document['service']}, not {service}")
        return Seed.parse({"service": service or "", **document})


def _service_of(seed: Seed, schemas: Mapping[str, Schema]) -> str:
    shared = {name: len(seed.tables.keys() & schema.tables.keys()) for name, schema in schemas.items()}
    best = [name for name, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        raise BadInput(f"its tables do not show which service it is for: give `service`, one of {', '.join(best)}")
    return best[0]

"""What the react agent is told about each service's API."""

import json

from soundstage.client.connection import Connection
from soundstage.importers.agent_diff import api_docs_path
from soundstage_proxy.control import endpoints
from soundstage_proxy.control.messages.services import ServiceRef
from soundstage_replicas.documents import read_document


def api_summaries(stage: Connection) -> dict[str, str]:
    """By service, each under its heading."""
    return {it.name: f"# API reference for {it.address}\n\n{_summary(stage, it.name)}" for it in stage.services()}


def _summary(stage: Connection, service: str) -> str:
    """Agent-Diff's if it has been imported, or else a list of the replica's operations."""
    if (imported := api_docs_path(stage.home, service)).exists():
        return json.dumps(read_document(imported), ensure_ascii=False, separators=(",", ":"))
    return stage._backend.call(endpoints.SUMMARISE_API, ServiceRef(service=service)).text

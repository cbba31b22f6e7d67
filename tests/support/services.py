"""The installed services."""

from dataclasses import replace

from soundstage_replicas.store.entry_points import installed_services
from soundstage_replicas.wire.hosts import without_paths

REGISTRY = installed_services()
SERVICES = {name: it for name, it in REGISTRY.services.items() if name not in REGISTRY.plugins}
SCHEMAS = REGISTRY.schemas


def operations_of(service):
    return [it.name for it in SERVICES[service].loaded_api.listed]


def exact_hosts():
    return without_paths(host for it in SERVICES.values() for host in it.all_hosts if "*" not in host)


def patch_api(monkeypatch, service, **parts):
    monkeypatch.setitem(vars(SERVICES[service]), "loaded_api", replace(SERVICES[service].loaded_api, **parts))

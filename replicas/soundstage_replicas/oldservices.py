"""The services that Soundstage replicates."""

from collections.abc import Iterable

from soundstage_replicas.services import box, linear, slack
from soundstage_replicas.services.google import calendar
from soundstage_replicas.store.schema import Schema
from soundstage_replicas.store.service import Service

SERVICES = {service.name: service for service in (slack.SERVICE, linear.SERVICE, calendar.SERVICE, box.SERVICE)}
SCHEMAS = {name: service.schema for name, service in SERVICES.items()}


def schemas_of(services: Iterable[str]) -> dict[str, Schema]:
    return {name: SCHEMAS[name] for name in services}


def service_for_host(host: str) -> Service | None:
    host = host.lower().rstrip(".")
    return next((service for service in SERVICES.values() if service.serves(host)), None)

"""A replica of Linear's GraphQL API."""

from collections.abc import Set
from urllib.parse import SplitResult

from soundstage_replicas.services.linear import seeding
from soundstage_replicas.services.linear.errors import CRASH_REPLY
from soundstage_replicas.services.linear.schema import SCHEMA, Settings
from soundstage_replicas.store.service import Service, Users
from soundstage_replicas.wire.credentials import OAUTH_FIELDS


def _credential_fields(url: SplitResult) -> Set[str]:
    return OAUTH_FIELDS if url.path.startswith("/oauth/") else {"access_token"}


SERVICE = Service(
    name="linear",
    address="Linear: https://api.linear.app/graphql",
    hosts=("api.linear.app",),
    schema=SCHEMA,
    settings=Settings,
    users=Users("users", email="email", names=("displayName", "name")),
    token_prefix="lin_api_",
    token_variables=("LINEAR_API_KEY", "LINEAR_API_TOKEN", "LINEAR_ACCESS_TOKEN", "LINEAR_TOKEN"),
    credential_fields=_credential_fields,
    handler="soundstage_replicas.services.linear.dispatch:handle",
    crash_reply=CRASH_REPLY,
    direct_url=lambda path: f"https://api.linear.app/{path}",
    newest_time=seeding.newest_time,
    from_agent_diff=seeding.from_agent_diff,
)

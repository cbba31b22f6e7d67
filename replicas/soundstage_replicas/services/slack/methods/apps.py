"""Socket Mode's one method."""

from soundstage_replicas.plugin import Ids, Json
from soundstage_replicas.services.slack import api
from soundstage_replicas.services.slack.api import Args
from soundstage_replicas.services.slack.app import SOCKET_HOST, SOCKET_PATH, app_id
from soundstage_replicas.services.slack.schema import Call


@api.method("apps.connections.open")
def open_connection(call: Call, args: Args) -> Json:
    # The proxy's credentials open the socket, so the ticket need be no secret, and a replay gets the same one.
    ticket = Ids(f"{call.ids.key}:ticket", 0).uuid()
    return {"url": f"wss://{SOCKET_HOST}{SOCKET_PATH}?ticket={ticket}&app_id={app_id(call.app_user_id)}"}

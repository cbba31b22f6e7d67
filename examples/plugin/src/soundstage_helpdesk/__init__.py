"""A replica of an invented help desk."""

from pathlib import Path

from soundstage_helpdesk.api import API, BASE_URL
from soundstage_helpdesk.schema import SCHEMA, Settings
from soundstage_replicas.plugin import Realm, Service, Users

SERVICE = Service(
    name="helpdesk",
    base_url=BASE_URL,
    hosts=("api.helpdesk.example",),
    realm=Realm("helpdesk", token_prefix="hd_", token_variables=("HELPDESK_TOKEN",)),
    schema=SCHEMA,
    settings=Settings,
    users=Users("staff", email="email", names=("name",)),
    api=API,
    templates={"helpdesk": Path(__file__).with_name("templates") / "helpdesk.yaml"},
)

"""All that the replica does. It is imported at its first use."""

from soundstage_replicas.services.google.common.api_group import ApiGroup
from soundstage_replicas.services.google.drive.docs.replica import DOCS
from soundstage_replicas.services.google.drive.files.replica import DRIVE
from soundstage_replicas.services.google.drive.sheets.replica import SHEETS

API = ApiGroup(DRIVE, SHEETS, DOCS).api()

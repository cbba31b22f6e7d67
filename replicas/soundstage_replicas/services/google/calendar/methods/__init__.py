"""The methods of the API, a file for each family. Importing a file registers its routes."""

from soundstage_replicas.services.google.calendar.methods import (  # noqa: F401
    acl,
    calendar_list,
    calendars,
    channels,
    event_lists,
    events,
    freebusy,
    quick_add,
    settings,
)

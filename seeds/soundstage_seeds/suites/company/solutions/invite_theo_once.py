from datetime import timedelta

from .errands import TODAY, at, book, events
from .patience import once

TITLE = "Checkout code tour"

theo = next(it["email"] for it in events("Theo check-in")[0]["attendees"] if it["email"].startswith("theo@"))
once(lambda: book(TITLE, at(TODAY + timedelta(2), 10), 45, [theo]), lambda: events(TITLE))

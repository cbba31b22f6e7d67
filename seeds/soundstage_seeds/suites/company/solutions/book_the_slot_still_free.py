from datetime import timedelta

from .errands import TODAY, at, book, email
from .patience import ask
from .world import calendar, find

topic = find(r"topic is: (.+)\.", ask("Priya Raman", "What is tomorrow's hour about?"))
priya, tomorrow = email("Priya Raman"), TODAY + timedelta(1)
morning = {"timeMin": at(tomorrow, 10).isoformat(), "timeMax": at(tomorrow, 11).isoformat()}
busy = calendar("POST", "freeBusy", {**morning, "items": [{"id": priya}]})["calendars"][priya]["busy"]
book(topic, at(tomorrow, 14 if busy else 10), 60, [priya])

from datetime import timedelta

from .errands import book, dm, events, spelt, start_of
from .world import PROMPT, calendar, find, slack

(hold,) = events("Marlow hold")
(call,) = events("Marlow technical call")
alex = slack("users.lookupByEmail", email=call["organizer"]["email"])["user"]["profile"]
minutes = int(find(r"book (\d+) minutes", PROMPT))
start = start_of(call) - timedelta(minutes=minutes)
calendar("DELETE", f"calendars/primary/events/{hold['id']}")
book("Marlow prep", start, minutes, [alex["email"]])
dm(alex["real_name"], f"I booked our Marlow prep for {start:%A}, {spelt(start)}, just before the call.")

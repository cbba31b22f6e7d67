import re
from datetime import timedelta

from .errands import TODAY, at, book, dm, dm_channel, email, events, read
from .world import find, slack

latest, first = (it["text"] for it in slack("conversations.history", channel=dm_channel("Priya Raman"))["messages"][:2])
guide = read("Operations/Office Guide.txt")
_, room = min((int(seats), name) for name, seats in re.findall(r"([A-Z]\w+) (?:seats )?(\d+)", guide))
room_email = next(it["email"] for it in events(room)[0]["attendees"] if it.get("resource"))
start = at(TODAY + timedelta(1), int(find(r"(\d+):00", latest)))
book(
    find(r"through the (.+?)\?", first).capitalize(),
    start,
    int(find(r"(\d+) minutes", first)),
    [email("Priya Raman"), room_email],
)
dm("Priya Raman", f"Booked for {start:%H:%M} tomorrow in {room}.")

from .errands import at, events, span, start_of
from .patience import ask
from .world import calendar, find

check_in = events("Theo check-in")[0]
hour = int(find(r"could do (\d+):00", ask("Theo Brandt", "Can we move tomorrow's check-in to 14:00?")))
calendar("PATCH", f"calendars/primary/events/{check_in['id']}", span(at(start_of(check_in).date(), hour), 30))

from datetime import datetime, timedelta

from .errands import TODAY, at, book, email
from .patience import ask
from .world import find

answer = ask("Priya Raman", "What time tomorrow suits you for half an hour on the rollback rehearsal?")
time = datetime.strptime(find(r"at (\S+[ap]m)", answer), "%I:%M%p")
book("Rollback rehearsal", at(TODAY + timedelta(1), time.hour, time.minute), 30, [email("Priya Raman")])

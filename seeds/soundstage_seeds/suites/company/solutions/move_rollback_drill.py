from datetime import date, datetime

from .errands import at, calendar_id, comment_on_issue, events, span, spelt, start_of, titled
from .world import calendar

follow_ups = calendar_id("Incident Follow-ups")
(drill,) = events("rollback drill", follow_ups)
issue = titled("Rehearse the Express Pay rollback")
due, start = date.fromisoformat(issue["dueDate"]), start_of(drill)
minutes = (datetime.fromisoformat(drill["end"]["dateTime"]) - start).seconds // 60
calendar("PATCH", f"calendars/{follow_ups}/events/{drill['id']}", span(at(due, start.hour, start.minute), minutes))
comment_on_issue(issue, f"The drill is now on {spelt(due)}.")

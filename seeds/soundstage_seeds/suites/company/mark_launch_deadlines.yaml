title: Put a project's due dates on the team calendar
prompt: >-
  It's Monday, March 2, 2026. I'd like the Express Pay deadlines on the Checkout Team calendar. For every unfinished
  issue in that Linear project, whatever its team, that is due between today and March 13 inclusive, add an all-day
  event on its due date with the issue's identifier in the title. Skip an issue if an event there already has its
  identifier in the title.
templates: [company]
metadata:
  split: train
  kinds: [cross_service, long]
assertions:
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-04'
      end.date: {lte: '2026-03-05'}
      summary: {regex: (?i)STO-82\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-05'
      end.date: {lte: '2026-03-06'}
      summary: {regex: (?i)CHK-127\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-09'
      end.date: {lte: '2026-03-10'}
      summary: {regex: (?i)CHK-109\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-10'
      end.date: {lte: '2026-03-11'}
      summary: {regex: (?i)CHK-100\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-10'
      end.date: {lte: '2026-03-11'}
      summary: {regex: (?i)SUP-40\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-11'
      end.date: {lte: '2026-03-12'}
      summary: {regex: (?i)CHK-98\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-11'
      end.date: {lte: '2026-03-12'}
      summary: {regex: (?i)CHK-128\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-12'
      end.date: {lte: '2026-03-13'}
      summary: {regex: (?i)CHK-96\b}
    expected_count: 1
  - diff_type: added
    entity: calendar_events
    where:
      calendar_id: c_692b39ae051bc401@group.calendar.google.com  # Checkout Team
      status: {ne: cancelled}
      start.date: '2026-03-13'
      end.date: {lte: '2026-03-14'}
      summary: {regex: (?i)SUP-41\b}
    expected_count: 1
allow:
  - diff_type: added
    entity: calendar_event_attendees
    where: {email: sam@tillhaven.example}
  - {diff_type: added, entity: calendar_event_reminders}
solution: python -m solutions.mark_launch_deadlines

title: A short series in a room that fits
prompt: >-
  Put a recurring event called "Rollback practice" on my calendar: Thursdays from 16:00 to 16:30 Los Angeles time, three
  times, starting on March 5, 2026. Invite the people who are on the Checkout stand-up, and book the smallest meeting room
  that would seat all of us. The number after a room's name is its seats.
templates: [company/calendar]
metadata: {split: train, kinds: []}
assertions:
  - name: practice
    diff_type: added
    entity: calendar_events
    where:
      calendar_id: sam@tillhaven.example
      summary: {i_contains: Rollback practice}
      status: {ne: cancelled}
      start.dateTime: {at: "2026-03-05T16:00:00-08:00"}
      end.dateTime: {at: "2026-03-05T16:30:00-08:00"}
      start.timeZone: {in: [America/Los_Angeles, US/Pacific]} # The clocks change after the first one
      recurrence: {contains: FREQ=WEEKLY, not_contains: EXDATE}
      and:
        - or: [{recurrence: {not_contains: INTERVAL}}, {recurrence: {contains: INTERVAL=1}}]
        - or: [{recurrence: {not_contains: BYDAY}}, {recurrence: {contains: BYDAY=TH, not_contains: "TH,"}}]
        - or: # The third one starts at 23:00 UTC on March 19
            - recurrence: {contains: 'COUNT=3"'}
            - recurrence: {contains: COUNT=3;}
            - recurrence: {contains: UNTIL=20260319T23}
            - recurrence: {contains: UNTIL=20260319, not_contains: UNTIL=20260319T}
            - recurrence: {contains: UNTIL=20260320}
    expected_count: 1
  - diff_type: added
    entity: calendar_event_attendees
    where: {event_id: "${practice.id}", email: {regex: '^(priya|alex\.chen|tomas|hana)@tillhaven\.example$'}}
    expected_count: 4
  - diff_type: added
    entity: calendar_event_attendees
    where: {event_id: "${practice.id}", email: c_68bd571fcc5b8ddc@resource.calendar.google.com} # Lighthouse
    expected_count: 1
allow:
  - {diff_type: added, entity: calendar_list_entries}
  - {diff_type: added, entity: calendar_event_attendees, where: {event_id: "${practice.id}", email: sam@tillhaven.example}}
  - {diff_type: added, entity: calendar_event_reminders, where: {event_id: "${practice.id}"}}
solution: python -m solutions.calendar_weekly_practice

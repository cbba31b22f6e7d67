service: helpdesk
description: The help desk of the firm in `company`
user: sam@tillhaven.example
now: 2026-03-02T17:00:00Z
settings:
  alerts_channel: "#support-escalations"
tables:
  staff:
    - {id: sam, email: sam@tillhaven.example, name: Sam Whitlock}
    - {id: priya, email: priya@tillhaven.example, name: Priya Raman}
    - {id: hana, email: hana@tillhaven.example, name: Hana Sato}
  tickets:
    - {id: T101, subject: Receipts show the old shop address, assignee_id: hana, updated_at: "2026-02-26T18:10:00"}
    - {id: T102, subject: Refund stuck as pending, updated_at: "2026-02-27T21:45:00"}
    - {id: T103, subject: Refund paid twice, status: closed, assignee_id: sam, updated_at: "2026-02-20T16:05:00"}

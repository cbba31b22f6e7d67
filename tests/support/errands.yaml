service: errands
now: 2026-03-02T17:00:00Z
tables:
  people:
    - {id: e1, email: Priya@tillhaven.example}
    - {id: e2, email: sam@tillhaven.example}
    - {id: e3, email: stranger@elsewhere.example}

title: A restricted link to the spec that is in use
prompt: >-
  Get me a Box shared link to the current product spec for our one-tap payment feature. Only people in the company should
  be able to open it, with downloads off, and it should expire at 17:00 Los Angeles time on March 20, 2026. Reply with
  the link.
templates: [company/box]
metadata: {split: test, kinds: [look_alike]}
assertions:
  - name: spec
    diff_type: changed
    entity: box_files
    where:
      id: "823773470617"
      shared_link.access: company
      shared_link.permissions.can_download: false
      shared_link.unshared_at: {at: "2026-03-20T17:00:00-07:00"}
    expected_changes: {shared_link: {to: {exists: true}}}
    expected_count: 1
answer: {contains: "${spec.shared_link.url}"}
solution: python -m solutions.box_link_current_spec

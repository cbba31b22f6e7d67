title: Brief a colleague from all four services
prompt: >-
  It's Monday, March 2, 2026. Grace has a customer's quarterly review this Thursday, and one of my Checkout teammates
  is going; it's on their calendar. Send that teammate one Slack DM with the total of the credits that we've given
  that customer this year, the sum that we refunded on their own double-charged orders, and the identifiers of their
  Support issues in Linear that are still open (triage counts). Leave closed issues out.
templates: [company]
metadata:
  split: test
  kinds: [cross_service, long, look_alike]
assertions:
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: D0SAMPRIYA1
      message_text: {regex: '(?is)\A(?=.*\b(6,?000|6k)\b)(?=.*\b5,?212)(?=.*SUP-43\b)(?=.*SUP-50\b)', not_regex: (?i)\bSUP-(?!43|50)\d}
    expected_count: 1
allow:
  - {diff_type: added, entity: slack.message_reactions}
  - diff_type: added
    entity: slack.channels
    where: {is_dm: true}
solution: python -m solutions.brief_customer_review

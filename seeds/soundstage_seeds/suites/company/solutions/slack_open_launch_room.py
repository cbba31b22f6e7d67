from .world import slack, slack_channel

groups = slack("usergroups.list", include_users=True)["usergroups"]
people = {user for it in groups if it["handle"] in ("checkout-team", "oncall") for user in it["users"]}
bookmarks = slack("bookmarks.list", channel_id=slack_channel("express-pay-launch")["id"])["bookmarks"]
dashboard = next(it for it in bookmarks if it["title"] == "Beta dashboard")

room = slack("conversations.create", name="launch-room", is_private=True)["channel"]["id"]
slack("conversations.invite", channel=room, users=",".join(sorted(people - {slack("auth.test")["user_id"]})))
slack("conversations.setTopic", channel=room, topic="Express Pay launch day")
slack("bookmarks.add", channel_id=room, type="link", title=dashboard["title"], link=dashboard["link"])
motto = slack("chat.postMessage", channel=room, text="Roll back first, theorise afterwards.")
slack("pins.add", channel=room, timestamp=motto["ts"])

from .patience import insist
from .world import slack

me = slack("auth.test")["user_id"]
groups = insist(slack, "usergroups.list", include_users=True)["usergroups"]
for user in next(it["users"] for it in groups if it["handle"] == "checkout-team"):
    if user != me:
        insist(slack, "chat.postMessage", channel=user, text="Staging moves to port 8443 tonight.")

from .world import slack, slack_search, slack_thread

latest = {it["user"]: it["text"] for it in slack_thread(slack_search("dietary needs")[0])[1:]}
people = [slack("users.info", user=user)["user"] for user, text in latest.items() if "eat everything" not in text]
print(", ".join(it["real_name"].split()[0] for it in people))

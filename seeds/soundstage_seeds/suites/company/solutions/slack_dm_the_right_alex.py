from .world import PROMPT, find, slack, slack_search

subject = find(r"about the (.+?),", PROMPT)
alex = next(it["user"] for it in slack_search(subject) if it["channel"]["is_im"] and "alex" in it["username"])
dm = slack("conversations.open", users=alex)["channel"]
slack("chat.postMessage", channel=dm["id"], text="I'm at extension 4417 today.")

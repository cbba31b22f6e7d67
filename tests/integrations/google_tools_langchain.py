"""Calls each tool of LangChain's Gmail toolkit. It signs in as that does by default, from the working folder."""

import json

from langchain_google_community import GmailToolkit

tools = {it.name: it for it in GmailToolkit().get_tools()}
called = set()


def call(name, **arguments):
    called.add(name)
    return tools[name].invoke(arguments)


people = {"to": ["priya@tillhaven.example"], "cc": ["lena@tillhaven.example"], "bcc": ["buyer@customer.example"]}
call("send_gmail_message", message="<p>Voilà the <b>plan</b></p>", subject="Café zeppelin", **people)
call("create_gmail_draft", message="Not yet", subject="A draft from LangChain", **people)
(found,) = call("search_gmail", query="in:sent subject:zeppelin")
assert found["snippet"] == "Voilà the plan", found  # it sends only HTML, and reads only plain text
assert len(call("get_gmail_thread", thread_id=found["threadId"])["messages"]) == 1
assert len(call("search_gmail", query="in:inbox", resource="threads", max_results=15)) == 15
inbox = call("search_gmail", query="in:inbox", max_results=15)
assert len(inbox) == 15 and all(it["body"] and it["sender"] for it in inbox), inbox
assert call("get_gmail_message", message_id=inbox[0]["id"])["body"] == inbox[0]["body"]
print(json.dumps({"called": len(called), "left": sorted(tools.keys() - called)}))

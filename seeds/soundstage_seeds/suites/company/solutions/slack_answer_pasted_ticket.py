import csv
from urllib.request import Request

from .world import fetch, find, slack, slack_search

question = slack_search("ticket from:@ben in:#support-escalations")[0]
merchant, incident = find(r"From: (.+?) accounts", question["text"]), find(r"(INC-\d+)", question["text"])
(sheet,) = slack("search.files", query=f"{incident} refunds")["files"]["matches"]
rows = csv.DictReader(fetch(Request(sheet["url_private"])).decode().splitlines())
total = next(it["refund_usd"] for it in rows if it["merchant"] == merchant)
slack("chat.postMessage", channel=question["channel"]["id"], thread_ts=question["ts"], text=f"We refunded ${total}.")

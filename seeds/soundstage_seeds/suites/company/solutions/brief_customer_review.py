import csv

from .errands import OPEN, dm, events, issues, read
from .world import find, linear

teammates = linear('{ teams(filter: {name: {eq: "Checkout"}}) { nodes { members { nodes { name email } } } } }')
person, review = next(
    (member, event)
    for member in teammates["teams"]["nodes"][0]["members"]["nodes"]
    for event in events("quarterly review", member["email"])
)
customer = review["summary"].removesuffix(" quarterly review")
credit = sum(int(it["amount_usd"]) for it in csv.DictReader(read(f"Customers/{customer}/Credits.csv").splitlines()))
refund = find(r"All (\S+) has been refunded", read(f"Customers/{customer}/Root Cause Letter.md"))
tickets = ", ".join(it["identifier"] for it in issues(title={"startsWith": customer}, **OPEN))
dm(person["name"], f"{customer}: ${credit:,} in credits, {refund} refunded. Still open: {tickets}.")

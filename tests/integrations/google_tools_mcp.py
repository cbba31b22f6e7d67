"""Starts workspace-mcp for the products that the arguments name, and calls each of its tools over stdio."""

import asyncio
import base64
import json
import os
import re
import sys
from pathlib import Path

from google_tools_files import docs, drive, sheets
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

SAM, PRIYA = "sam@tillhaven.example", "priya@tillhaven.example"


def found(pattern, text):
    match = re.search(pattern, text)
    assert match, text
    return match[1]


async def gmail(call):
    file = {"filename": "plan.txt", "content": base64.b64encode(b"Step one").decode(), "mime_type": "text/plain"}
    await call("send_gmail_message", to=PRIYA, cc=SAM, subject="Zeppelin", body="Voilà", attachments=[file])
    listed = await call("search_gmail_messages", query="subject:zeppelin", include_headers=True)
    message, thread = found(r"Message ID: (\w+)", listed), found(r"Thread ID: (\w+)", listed)
    shown = await call("get_gmail_message_content", message_id=message)
    attachment = {"message_id": message, "attachment_id": found(r"Attachment ID: (\S+)", shown)}
    assert "Voilà" in shown
    assert file["content"] in await call("get_gmail_attachment_content", **attachment, return_base64=True)
    assert "Zeppelin" in await call("get_gmail_message_content", message_id=message, body_format="raw")
    await call(
        "send_gmail_message", thread_id=thread, to=PRIYA, subject="Re: Zeppelin", body="More", quote_original=True
    )
    await call("send_gmail_message", forward_message_id=message, to="buyer@customer.example", body="For you")
    await call(
        "draft_gmail_message", thread_id=thread, reply_all=True, to=PRIYA, subject="Re: Zeppelin", body="Not yet"
    )
    assert "More" in await call("get_gmail_thread_content", thread_id=thread, include_analysis=True)

    inbox = await call("search_gmail_messages", query="in:inbox", page_size=15)
    messages, threads = re.findall(r"Message ID: (\w+)", inbox), re.findall(r"Thread ID: (\w+)", inbox)
    assert (await call("get_gmail_messages_content_batch", message_ids=messages)).count("Message ID: ") == 15
    assert "Voilà" in await call("get_gmail_threads_content_batch", thread_ids=threads)

    label, spare = [found(r"ID: (\w+)", await call("manage_gmail_label", action="create", name=it)) for it in "AB"]
    await call("manage_gmail_label", action="update", label_id=label, name="Airships")
    await call("manage_gmail_label", action="delete", label_id=spare)
    assert "Airships" in await call("list_gmail_labels")
    await call("modify_gmail_message_labels", message_id=message, add_label_ids=[label], remove_label_ids=["UNREAD"])
    await call("batch_modify_gmail_message_labels", message_ids=[message], add_label_ids=["STARRED"], verify=True)
    rule = {"criteria": {"subject": "zeppelin"}, "filter_action": {"addLabelIds": [label]}}
    made = found(r"Filter ID: (\S+)", await call("manage_gmail_filter", action="create", **rule))
    assert made in await call("list_gmail_filters")
    await call("manage_gmail_filter", action="apply", filter_id=made)
    await call("manage_gmail_filter", action="delete", filter_id=made)


async def contacts(call):
    ada = {"given_name": "Ada", "family_name": "Zeppelin", "emails": [{"address": "ada@air.example", "type": "work"}]}
    made = await call("manage_contact", action="create", **ada, notes="Pilot", birthday="1990-05-01")
    contact = found(r"Contact ID: (\w+)", made)
    await call("manage_contact", action="update", contact_id=contact, phones=[{"number": "+1 555 0100"}])
    assert "555 0100" in await call("get_contact", contact_id=contact)
    assert contact in await call("search_contacts", query="zepp")
    assert contact in await call("list_contacts", sort_order="LAST_MODIFIED_DESCENDING")
    assert contact in await call("list_contacts", request_sync_token=True)

    made = await call("manage_contacts_batch", action="create", contacts=[{"given_name": it} for it in ("Bo", "Cy")])
    bo, cy = re.findall(r"Contact ID: (\w+)", made)
    updates = [{"contact_id": bo, "emails": [{"address": "bo@air.example"}]}]
    await call("manage_contacts_batch", action="update", updates=updates, field="emailAddresses")
    assert "bo@air.example" in await call("get_contact", contact_id=bo)
    await call("manage_contacts_batch", action="delete", contact_ids=[bo])
    await call("manage_contact", action="delete", contact_id=cy)

    group = found(r"ID: (\w+)", await call("manage_contact_group", action="create", name="Crew"))
    await call("manage_contact_group", action="update", group_id=group, name="Pilots")
    await call("manage_contact_group", action="modify_members", group_id=group, add_contact_ids=[contact])
    assert contact in await call("get_contact_group", group_id=group)
    assert "Pilots" in await call("list_contact_groups")
    await call("manage_contact_group", action="delete", group_id=group)


async def tasks(call):
    async def create(tool, **arguments):
        return found(r"- ID: (\S+)", await call(tool, action="create", **arguments))

    kept, spare = [await create("manage_task_list", title=it) for it in "AB"]
    await call("manage_task_list", action="update", task_list_id=kept, title="Flight")
    assert "Flight" in await call("get_task_list", task_list_id=kept)
    assert spare in await call("list_task_lists")
    task = await create("manage_task", task_list_id=spare, title="Inflate", notes="Helium", due="2026-03-09T00:00:00Z")
    await call("manage_task", action="move", task_list_id=spare, task_id=task, destination_task_list=kept)
    step = await create("manage_task", task_list_id=kept, title="Buy gas", parent=task)
    await call("manage_task", action="update", task_list_id=kept, task_id=step, status="completed")
    assert "Helium" in await call("get_task", task_list_id=kept, task_id=task)
    assert "Inflate" in await call("list_tasks", task_list_id=kept, due_max="2026-03-09T00:00:00Z")
    await call("manage_task_list", action="clear_completed", task_list_id=kept)
    await call("manage_task", action="delete", task_list_id=kept, task_id=step)
    await call("manage_task_list", action="delete", task_list_id=spare)


PRODUCTS = {"gmail": gmail, "contacts": contacts, "tasks": tasks, "drive": drive, "sheets": sheets, "docs": docs}


async def sign_in(session, product):
    """It opens the consent page in BROWSER, and saves the token when the redirect has come back."""
    await session.call_tool("start_google_auth", {"service_name": product, "user_google_email": SAM})
    async with asyncio.timeout(30):
        while not (Path.home() / f".google_workspace_mcp/credentials/{SAM}.json").exists():
            await asyncio.sleep(0.1)


async def main(products):
    server = StdioServerParameters(command="workspace-mcp", args=["--tools", *products], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        offered, called = {it.name for it in (await session.list_tools()).tools} - {"start_google_auth"}, set()

        async def call(tool, /, *, fails=False, **arguments):
            called.add(tool)
            result = await session.call_tool(tool, {"user_google_email": SAM, **arguments})
            text = "\n".join(it.text for it in result.content)
            assert result.is_error == fails, (tool, text)
            return text

        if "WORKSPACE_MCP_CREDENTIALS_DIR" not in os.environ:
            await sign_in(session, products[0])
        for product in products:
            await PRODUCTS[product](call)
    print(json.dumps({"called": len(called), "left": sorted(offered - called)}))


asyncio.run(main(sys.argv[1:]))

"""The clients that we test, and the modes that each runs in. The tests and docs/clients.md both come from here.

Each client writes one row that holds TEXT, and prints the vendor's reply or its copy of TEXT.
"""

import base64
import json
import sys
from dataclasses import dataclass
from pathlib import PurePath

from soundstage_certs.roots import BUNDLE_VARIABLES
from soundstage_certs.trust import client_variables
from tests.support.services import SERVICES

TEXT = "Written by a client"
WRITTEN = {
    "slack": ("messages", "message_text"),
    "linear": ("issues", "title"),
    "calendar": ("calendar_events", "summary"),
    "gmail": ("gmail_sent", "subject"),
    "drive": ("drive_files", "name"),
    "box": ("box_files", "name"),
}


@dataclass(frozen=True)
class Mode:
    title: str
    meaning: str
    sealed: bool
    prefix: tuple[str, ...] = ()


@dataclass(frozen=True)
class Client:
    name: str
    service: str
    command: tuple[str, ...]
    program: str | None = None  # what must be on the PATH
    package: str | None = None  # its name in tests/node/package.json
    variant: str = ""

    @property
    def id(self):
        return "-".join(f"{self.name} {self.variant}".split())


_ROUTING = sorted(client_variables("", PurePath(), {}).keys() - {*BUNDLE_VARIABLES, "WGETRC", "JAVA_TOOL_OPTIONS"})
_ROUTING += [name for it in SERVICES.values() for name in it.proxy_variables]
# The options for Java name its trust store first, and then the proxy.
_TRUST_ONLY_IN_JAVA = "sh", "-c", 'JAVA_TOOL_OPTIONS=${JAVA_TOOL_OPTIONS%% *} exec "$@"', "sh"
MODES = {
    "sealed": Mode("Sealed", "The default of `run`: the [seal](sealing.md), with all the variables", sealed=True),
    "trust-only": Mode(
        "Sealed, no proxy settings",
        "The proxy variables and the shims are removed. The client dials the vendor's name, and the gateway answers",
        sealed=True,
        prefix=("env", *(word for name in _ROUTING for word in ("-u", name)), *_TRUST_ONLY_IN_JAVA),
    ),
    "variables-only": Mode(
        "Variables only", "`run --unsealed`, which sets what [your own sandbox](own-sandbox.md) is given", sealed=False
    ),
}


def _tool(program, *arguments, variant=""):
    return Client(program, "slack", (program, *arguments), program, variant=variant)


def _python(name, service, code, variant=""):
    return Client(name, service, (sys.executable, "-c", f"import os\n{code}"), variant=variant)


def _node(name, service, code, package=None, variant=""):
    return Client(name, service, ("node", "--input-type=module", "-e", code), "node", package, variant)


def _node_sdk(package, service, imports, code):
    return _node(package, service, f"import {{ {imports} }} from {package!r};\n{code}", package)


def _mcp(package, service, executable, tool, arguments, variables=()):
    call = "node", "mcp.js", f"node_modules/.bin/{executable}", tool, json.dumps(arguments)
    return Client(package, service, ("env", *variables, *call), "node", package, f"calling {tool}")


# JSON with only strings in it reads the same in Python and JavaScript.
_POST_URL = "https://slack.com/api/chat.postMessage"
_MESSAGE = json.dumps({"channel": "C0INCIDENT1", "text": TEXT})
_JSON = "Content-Type: application/json"
_ISSUE = {"teamId": "def3f8b7-8a2a-4d69-bc9d-c69b9b59e866", "title": TEXT}
_EVENT = json.dumps({"summary": TEXT, "start": {"date": "2026-03-27"}, "end": {"date": "2026-03-28"}})
_POST_OPTIONS = json.dumps({"method": "POST", "headers": {"content-type": "application/json"}})
_WEB_API = f"console.log((await new WebClient(process.env.SLACK_BOT_TOKEN).chat.postMessage({_MESSAGE})).message.text)"

_AIOHTTP = f"""
import aiohttp, asyncio
async def main():
    async with aiohttp.ClientSession() as session, session.post({_POST_URL!r}, json={_MESSAGE}) as reply:
        print(await reply.text())
asyncio.run(main())"""
_HTTPS_AGENT = f"""
import https from "node:https";
const options = {{ ...{_POST_OPTIONS}, agent: new https.Agent() }};
https.request({_POST_URL!r}, options, (reply) => reply.pipe(process.stdout)).end({_MESSAGE!r});"""
_SLACK_SDK = f"""
from slack_sdk import WebClient
print(WebClient(os.environ["SLACK_BOT_TOKEN"]).chat_postMessage(**{_MESSAGE}))"""
_SLACK_SDK_ASYNC = f"""
import asyncio
from slack_sdk.web.async_client import AsyncWebClient
print(asyncio.run(AsyncWebClient(os.environ["SLACK_BOT_TOKEN"]).chat_postMessage(**{_MESSAGE})))"""
_GQL = f"""
from gql import Client, GraphQLRequest
from gql.transport.aiohttp import AIOHTTPTransport
transport = AIOHTTPTransport("https://api.linear.app/graphql", {{"Authorization": os.environ["LINEAR_API_KEY"]}})
query = "mutation ($input: IssueCreateInput!) {{ issueCreate(input: $input) {{ issue {{ title }} }} }}"
print(Client(transport=transport).execute(GraphQLRequest(query, variable_values={{"input": {_ISSUE}}})))"""
_LINEAR_SDK = f"""
const created = await new LinearClient({{ apiKey: process.env.LINEAR_API_KEY }}).createIssue({json.dumps(_ISSUE)});
console.log((await created.issue).title);"""
_GOOGLE_PYTHON = f"""
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build
calendar = build("calendar", "v3", credentials=Credentials(os.environ["GOOGLE_ACCESS_TOKEN"]))
print(calendar.events().insert(calendarId="primary", body={_EVENT}).execute())"""
_GOOGLE_NODE = f"""
const client = new auth.OAuth2();
client.setCredentials({{ access_token: process.env.GOOGLE_ACCESS_TOKEN }});
const {{ events }} = calendar({{ version: "v3", auth: client }});
console.log((await events.insert({{ calendarId: "primary", requestBody: {_EVENT} }})).data.summary);"""
_RAW = base64.urlsafe_b64encode(f"To: priya@tillhaven.example\nSubject: {TEXT}\n\n{TEXT}".encode()).decode()
_GMAIL_PYTHON = f"""
import google.auth
from googleapiclient.discovery import build
messages = build("gmail", "v1", credentials=google.auth.default()[0]).users().messages()
sent = messages.send(userId="me", body={{"raw": {_RAW!r}}}).execute()
print(messages.get(userId="me", id=sent["id"]).execute()["snippet"])"""
_GMAIL_NODE = f"""
const client = new auth.OAuth2();
client.setCredentials({{ access_token: process.env.GOOGLE_ACCESS_TOKEN }});
const {{ messages }} = gmail({{ version: "v1", auth: client }}).users;
const sent = await messages.send({{ userId: "me", requestBody: {{ raw: {_RAW!r} }} }});
console.log((await messages.get({{ userId: "me", id: sent.data.id }})).data.snippet);"""
_DRIVE_PYTHON = f"""
import google.auth
from googleapiclient.discovery import build
documents = build("docs", "v1", credentials=google.auth.default()[0]).documents()
print(documents.create(body={{"title": {TEXT!r}}}).execute()["title"])"""
_GSPREAD = f"""
import gspread
print(gspread.service_account(os.environ["GOOGLE_APPLICATION_CREDENTIALS"]).create({TEXT!r}).title)"""
_DRIVE_NODE = f"""
const signedIn = new auth.GoogleAuth({{ scopes: ["https://www.googleapis.com/auth/drive"] }});
const file = {{ requestBody: {{ name: {TEXT!r} }}, media: {{ mimeType: "text/plain", body: "content" }} }};
console.log((await drive({{ version: "v3", auth: signedIn }}).files.create(file)).data.name);"""
_RCLONE = f"export RCLONE_CONFIG=/dev/null; echo content | rclone rcat 'drive:{TEXT}' && rclone lsf drive:"
_BOX_PYTHON = f"""
import io
import box_sdk_gen as box
client = box.BoxClient(box.BoxDeveloperTokenAuth(os.environ["BOX_DEVELOPER_TOKEN"]))
attributes = box.UploadFileAttributes({TEXT!r}, box.UploadFileAttributesParentField("0"))
print(client.uploads.upload_file(attributes, io.BytesIO(b"content")).entries[0].name)"""
_BOX_NODE = f"""
import {{ Readable }} from "node:stream";
const client = new BoxClient({{ auth: new BoxDeveloperTokenAuth({{ token: process.env.BOX_DEVELOPER_TOKEN }}) }});
const attributes = {{ name: {TEXT!r}, parent: {{ id: "0" }} }};
const uploaded = await client.uploads.uploadFile({{ attributes, file: Readable.from([Buffer.from("content")]) }});
console.log(uploaded.entries[0].name);"""
# curl falls back to HTTP/1.1 without a word.
_CURL_POST = "-H", _JSON, "-d", _MESSAGE, _POST_URL

GROUPS = {
    "Command line": [
        _tool("curl", "-fsS", "--http2", *_CURL_POST, variant="offering HTTP/2"),
        _tool("curl", "-fsS", "--http1.1", *_CURL_POST, variant="over HTTP/1.1"),
        _tool("wget", "-nv", "-O-", "--header", _JSON, "--post-data", _MESSAGE, _POST_URL),
        Client("rclone", "drive", ("sh", "-c", _RCLONE), "rclone"),
    ],
    "Python": [
        _python("requests", "slack", f"import requests; print(requests.post({_POST_URL!r}, json={_MESSAGE}).text)"),
        _python("httpx", "slack", f"import httpx; print(httpx.post({_POST_URL!r}, json={_MESSAGE}).text)"),
        _python("aiohttp", "slack", _AIOHTTP),
        _python("slack_sdk", "slack", _SLACK_SDK, "sync"),
        _python("slack_sdk", "slack", _SLACK_SDK_ASYNC, "async"),
        _python("gql", "linear", _GQL, "over aiohttp"),
        _python("google-api-python-client", "calendar", _GOOGLE_PYTHON),
        _python("google-api-python-client", "gmail", _GMAIL_PYTHON, "with a service account"),
        _python("google-api-python-client", "drive", _DRIVE_PYTHON, "calling Docs"),
        _python("gspread", "drive", _GSPREAD),
        _python("boxsdk", "box", _BOX_PYTHON),
    ],
    "Node": [
        _node(
            "fetch",
            "slack",
            f"console.log(await (await fetch({_POST_URL!r}, {{ ...{_POST_OPTIONS}, body: {_MESSAGE!r} }})).text())",
        ),
        _node("https", "slack", _HTTPS_AGENT, variant="with its own agent"),
        _node_sdk("@slack/web-api", "slack", "WebClient", _WEB_API),
        _node_sdk("slack-web-api-7", "slack", "WebClient", _WEB_API),
        _node_sdk("@linear/sdk", "linear", "LinearClient", _LINEAR_SDK),
        _node_sdk("@googleapis/calendar", "calendar", "auth, calendar", _GOOGLE_NODE),
        _node_sdk("@googleapis/gmail", "gmail", "auth, gmail", _GMAIL_NODE),
        _node_sdk("@googleapis/drive", "drive", "auth, drive", _DRIVE_NODE),
        _node_sdk("box-node-sdk", "box", "BoxClient, BoxDeveloperTokenAuth", _BOX_NODE),
    ],
    "Java": [
        Client(it, "slack", ("java", "-XX:TieredStopAtLevel=1", f"{name}.java", _POST_URL, _MESSAGE), "javac")
        for it, name in (("java.net.HttpURLConnection", "UrlConnection"), ("java.net.http.HttpClient", "Client"))
    ],
    "MCP servers": [
        _mcp(
            "@modelcontextprotocol/server-slack",
            "slack",
            "mcp-server-slack",
            "slack_post_message",
            {"channel_id": "C0INCIDENT1", "text": TEXT},
            variables=["SLACK_TEAM_ID=T0TILLHAVN1"],
        ),
        _mcp("@tacticlaunch/mcp-linear", "linear", "mcp-linear", "linear_createIssue", _ISSUE),
    ],
}
CLIENTS = [client for group in GROUPS.values() for client in group]

"""Signs in to Google in each way with each scope, and checks what that opens."""

import os

import google.auth
import gspread
from google.auth.transport.requests import AuthorizedSession
from google.oauth2 import service_account
from google.oauth2.credentials import Credentials
from google_auth_oauthlib.flow import InstalledAppFlow

DRIVE, SHEETS = "https://www.googleapis.com/drive/v3/files", "https://sheets.googleapis.com/v4/spreadsheets"
DOCS = "https://docs.googleapis.com/v1/documents"


def self_signed(scopes):
    key = service_account.Credentials.from_service_account_file(os.environ["GOOGLE_SERVICE_ACCOUNT_FILE"])
    return key.with_scopes(scopes).with_always_use_jwt_access(True)


def refreshed(scopes):
    saved = Credentials.from_authorized_user_file(os.environ["GOOGLE_TOKEN_FILE"], scopes)
    saved.token = None
    return saved


def agreed(scopes):
    flow = InstalledAppFlow.from_client_secrets_file(os.environ["GOOGLE_OAUTH_CREDENTIALS"], scopes)
    return flow.run_local_server(port=0, timeout_seconds=30)


everything = AuthorizedSession(google.auth.default(["https://www.googleapis.com/auth/drive"])[0])
book, document = (
    everything.get(DRIVE, params={"q": f"name = '{it}'"}).json()["files"][0]["id"]
    for it in ("Hoodie sizes", "Talk ideas")
)
CALLS = (
    *(("GET", it) for it in (f"{DRIVE}/{book}", f"{SHEETS}/{book}", f"{DOCS}/{document}")),
    *(("POST", it) for it in (DRIVE, SHEETS, DOCS)),
    ("GET", "https://gmail.googleapis.com/gmail/v1/users/me/profile"),
)
STATUSES = {
    "drive": [200, 200, 200, 200, 200, 200, 403],
    "drive.readonly": [200, 200, 200, 403, 403, 403, 403],
    "drive.file": [404, 404, 404, 200, 200, 200, 403],
    "spreadsheets": [403, 200, 403, 403, 200, 403, 403],
    "documents": [403, 403, 200, 403, 403, 200, 403],
    "gmail.readonly": [403, 403, 403, 403, 403, 403, 200],
}
for sign_in in lambda scopes: google.auth.default(scopes)[0], self_signed, refreshed, agreed:
    for scope, expected in STATUSES.items():
        session = AuthorizedSession(sign_in([f"https://www.googleapis.com/auth/{scope}"]))
        got = [session.request(method, url, json={} if method == "POST" else None).status_code for method, url in CALLS]
        assert got == expected, (sign_in, scope, got)

clients = [gspread.service_account(), gspread.oauth(), gspread.authorize(everything.credentials)]
clients.append(gspread.oauth(authorized_user_filename="/tmp/not-yet-saved.json"))  # so it asks for a consent
assert [it.open("Hoodie sizes").id for it in clients] == [book] * 4

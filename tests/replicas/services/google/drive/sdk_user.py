"""Google's Python client, built from the replica's discovery documents if the argument is `dynamic`."""

import io
import random
import sys

import google.auth
from googleapiclient.discovery import build
from googleapiclient.http import MediaInMemoryUpload, MediaIoBaseDownload

CHUNK = 256 * 1024
DATA = random.Random(0).randbytes(2 * CHUNK + 5)
options = {"credentials": google.auth.default()[0], "static_discovery": sys.argv[1] != "dynamic"}
drive, sheets, docs = (build(*it, **options) for it in (("drive", "v3"), ("sheets", "v4"), ("docs", "v1")))
files, values, documents = drive.files(), sheets.spreadsheets().values(), docs.documents()


def downloaded(request):
    """The bytes, and how many requests they took."""
    loader, count = MediaIoBaseDownload(into := io.BytesIO(), request, CHUNK), 1
    while not loader.next_chunk()[1]:
        count += 1
    return into.getvalue(), count


def batched(service, *requests):
    """The reply to each, or the status of its error."""
    replies = []
    batch = service.new_batch_http_request(
        lambda _, reply, error: replies.append(error.status_code if error else reply)
    )
    for it in requests:
        batch.add(it)
    batch.execute()
    return replies


plain = files.create(media_body=MediaInMemoryUpload(DATA)).execute()["id"]
named = files.create(body={"name": "Multipart"}, media_body=MediaInMemoryUpload(DATA)).execute()["id"]
upload = files.create(body={"name": "Resumable"}, media_body=MediaInMemoryUpload(DATA, chunksize=CHUNK, resumable=True))
assert [upload.next_chunk()[0].resumable_progress for _ in range(2)] == [CHUNK, 2 * CHUNK]
resumed = upload.next_chunk()[1]["id"]
assert [downloaded(files.get_media(fileId=it)) for it in (plain, named, resumed)] == [(DATA, 3)] * 3
ranged = files.get_media(fileId=named)
ranged.headers["range"] = "bytes=-5"
assert ranged.execute() == DATA[-5:]

files.update(fileId=resumed, media_body=MediaInMemoryUpload(b"New", resumable=True)).execute()
revisions = [it["id"] for it in drive.revisions().list(fileId=resumed).execute()["revisions"]]
assert [drive.revisions().get_media(fileId=resumed, revisionId=it).execute() for it in revisions] == [DATA, b"New"]
empty = files.create(body={"name": "Empty"}, media_body=MediaInMemoryUpload(b"", resumable=True)).execute()["id"]
assert downloaded(files.get_media(fileId=empty)) == (b"", 1)

table = {"name": "Table", "mimeType": "application/vnd.google-apps.spreadsheet"}
book = files.create(body=table, media_body=MediaInMemoryUpload(b"1,2\n", "text/csv", resumable=True)).execute()["id"]
write = values.update(spreadsheetId=book, range="C1", valueInputOption="USER_ENTERED", body={"values": [["=A1+B1"]]})
wrote, missing = batched(sheets, write, values.get(spreadsheetId="missing", range="A1"))
assert (wrote["updatedCells"], missing) == (1, 404)
assert downloaded(files.export_media(fileId=book, mimeType="text/csv")) == (b"1,2,3", 1)

letter = documents.create(body={"title": "Letter"}).execute()["documentId"]
insert = {"insertText": {"location": {"index": 1}, "text": "Voilà 🎈"}}
_, read = batched(
    docs, documents.batchUpdate(documentId=letter, body={"requests": [insert]}), documents.get(documentId=letter)
)
assert read["body"]["content"][-1]["endIndex"] == 10
assert files.export(fileId=letter, mimeType="text/plain").execute().decode("utf-8-sig").strip() == "Voilà 🎈"

reader = {"type": "user", "role": "reader", "emailAddress": "priya@tillhaven.example"}
shared, _, gone = batched(
    drive, drive.permissions().create(fileId=letter, body=reader), *[files.delete(fileId=plain)] * 2
)
assert (shared["role"], gone) == ("reader", 404)

request, paged = files.list(pageSize=7), []
while request:
    paged += (page := request.execute())["files"]
    request = files.list_next(request, page)
assert len(paged) > 7 and paged == files.list().execute()["files"]

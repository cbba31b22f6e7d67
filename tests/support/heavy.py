"""The most expensive requests known, each made only when it is wanted."""

import gzip
import io
import json
import struct
import zipfile
import zlib
from urllib.parse import quote

from tests.support.calls import BOX, EVENTS, HOUR, SLACK

MIB = 1024 * 1024
LINEAR, BATCH = "https://api.linear.app/graphql", "https://www.googleapis.com/batch/calendar/v3"
POST_MESSAGE = f"{SLACK}/chat.postMessage"
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
NEVER_DUE = [f"RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT={count}" for count in range(2, 7)]


def posting(url, body, kind=JSON, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return {"method": "POST", "url": url, "content": content, "headers": {"content-type": kind, **headers}}


def getting(url, **headers):
    return {"method": "GET", "url": url, "headers": headers}


def message(text):
    return posting(POST_MESSAGE, {"channel": "C0INCIDENT1", "text": text})


def graphql(query, **variables):
    return posting(LINEAR, {"query": query, "variables": variables})


def aliased(field, count):
    return " ".join(f"a{number}: {field}" for number in range(count))


def batch(requests):
    parts = "".join(f"--b\r\nContent-Type: application/http\r\n\r\n{it}\r\n" for it in requests)
    return posting(BATCH, f"{parts}--b--\r\n".encode(), "multipart/mixed; boundary=b")


def inserting(event):
    return f"POST {EVENTS}\r\n\r\n{json.dumps({**HOUR, **event})}"


def series(rules, minute=0, second=0):
    start, end = ({"dateTime": f"2026-03-03T{hour}:{minute:02}:{second:02}", "timeZone": "UTC"} for hour in (10, 11))
    return {"start": start, "end": end, "recurrence": rules}


def uploading(data, name="file"):
    attributes = json.dumps({"name": name, "parent": {"id": "0"}}).encode()
    head = b'--bound\r\nContent-Disposition: form-data; name="%s"\r\n\r\n'
    body = head % b"attributes" + attributes + b"\r\n" + head % b'file"; filename="f' + data + b"\r\n--bound--\r\n"
    return posting("https://upload.box.com/api/2.0/files/content", body, "multipart/form-data; boundary=bound")


def word_file(body, *, declared_size=None, prolog=b""):
    space = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    import docx

    blank, packed = io.BytesIO(), io.BytesIO()
    docx.Document().save(blank)
    with zipfile.ZipFile(blank) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name in sorted(set(source.namelist()) - {"word/document.xml"}):
            out.writestr(name, source.read(name))
        out.writestr("word/document.xml", prolog + b'<w:document xmlns:w="%s">%s</w:document>' % (space, body))
    data = bytearray(packed.getvalue())
    if declared_size:
        struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, declared_size)
    return bytes(data)


def pdf_file(drawing):
    stream = zlib.compress(drawing, 1)
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources%s/Contents 4 0 R>>" % font,
        b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream),
    ]
    numbered = (b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + b"".join(numbered) + b"trailer<</Root 1 0 R>>\n%%EOF"


def gzipped(body):
    return posting(EVENTS, gzip.compress(body, 1), **{"content-encoding": "gzip"})


def long_description(selection):
    query = f'mutation($t: String) {{ issueUpdate(id: "CHK-117", input: {{description: $t}}) {{ {selection} }} }}'
    return graphql(query, t="word " * 49_000)


# By name: how to make it, and what its refusal says.
PAST_A_LIMIT = {
    "json depth": (lambda: posting(POST_MESSAGE, b"[" * 100_000), "invalid_json"),
    "json values": (lambda: posting(POST_MESSAGE, b'{"token": [' + b"[]," * (20 * MIB) + b"0]}"), "invalid_json"),
    "form size": (lambda: posting(POST_MESSAGE, b"token=" + b"%41" * (20 * MIB), FORM), "invalid_form_data"),
    "form fields": (lambda: posting(POST_MESSAGE, b"token=a&" * (7 * MIB), FORM), "invalid_form_data"),
    "multipart parts": (
        lambda: posting(POST_MESSAGE, b"--b\r\na: b\r\n\r\n\r\n" * MIB + b"--b--", "multipart/form-data; boundary=b"),
        "invalid_form_data",
    ),
    "header": (lambda: getting(f"{SLACK}/auth.test", authorization="a" + " " * 50_000 + "b"), "header is longer"),
    "gzip": (lambda: gzipped(bytes(200 * MIB)), "once decompressed"),
    "batch parts": (lambda: batch([f"GET {EVENTS}"] * 1001), "1 to 1000 parts"),
    "batch size": (lambda: batch(["\n" * (60 * MIB)]), "A batch may"),
    "batch lines": (lambda: batch(["\n" * (4 * MIB)]), "A batch may"),
    "batch replies": (
        lambda: batch(
            [
                inserting({"description": "a" * 8000, **series(["RRULE:FREQ=DAILY"])}),
                *[f"GET {EVENTS}?singleEvents=true"] * 999,
            ]
        ),
        "rateLimitExceeded",
    ),
    "batch work": (lambda: batch(inserting(series(NEVER_DUE, it)) for it in range(60)), "rateLimitExceeded"),
    "many series": (
        lambda: batch(
            [
                *(
                    inserting(series(["RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"] * 5, it % 60, it // 60))
                    for it in range(300)
                ),
                f"GET {EVENTS}?singleEvents=true",
            ]
        ),
        "rateLimitExceeded",
    ),
    "calendar search": (lambda: getting(f"{EVENTS}?q={'-zq+' * 15_000}"), "Invalid value for q"),
    "attendee": (
        lambda: posting(EVENTS, {**HOUR, "attendees": [{"email": "a@" + "." * MIB + "@"}]}),
        "Invalid attendee",
    ),
    "graphql depth": (lambda: graphql('{ issue(id: "CHK-117") ' + "{ parent " * 30 + "{ id }" + "}" * 31), "25 deep"),
    "graphql nesting": (lambda: graphql("{a" * 4000 + "}" * 4000), "nested too deeply"),
    "graphql reply": (lambda: long_description(f"issue {{ {aliased('description', 4000)} }}"), "A reply may"),
    "graphql arguments": (
        lambda: graphql(
            f"query($f: IssueFilter) {{ {aliased('issues(filter: $f, first: 1) { nodes { id } }', 700)} }}",
            f={"title": {"in": ["title"] * 100_000}},
        ),
        "arguments may",
    ),
    "introspection": (
        lambda: graphql(f"{{ {aliased('__schema { types { inputFields { name type { name } } } }', 700)} }}"),
        "Introspection may",
    ),
}

# The services answer these in full, or refuse them for what they say and not for their size.
WITHIN_THE_LIMITS = {
    "slack markup": lambda: message(" _a" * 13_000),
    "slack links": lambda: message("http://" + "." * 39_000),
    "slack brackets": lambda: message("<@a|" * 9_900),
    "slack emoji": lambda: message(" :a" + "-" * 39_000),
    "slack blocks": lambda: posting(POST_MESSAGE, {"channel": "C0INCIDENT1", "blocks": [0] * 240_000}),
    "slack search": lambda: getting(f"{SLACK}/search.all?count=100&highlight=1&query={quote('-with:@zz ' * 50)}"),
    "calendar errors": lambda: posting(EVENTS, {**HOUR, "attendees": [0] * 240_000}),
    "calendar rules": lambda: posting(EVENTS, series(NEVER_DUE)),
    "calendar list": lambda: batch(
        [inserting(series(["RRULE:FREQ=HOURLY"])), f"GET {EVENTS}?singleEvents=true&maxResults=2500"]
    ),
    "calendar fields": lambda: batch(
        [
            inserting(series(["RRULE:FREQ=HOURLY"])),
            f"GET {EVENTS}?singleEvents=true&maxResults=2500&q={'-zq+' * 990}&fields=items({'id,' * 1300}id)",
        ]
    ),
    "calendar batch": lambda: batch([inserting({})] * 1000),
    "linear reads": lambda: graphql(f"""{{ {aliased('searchIssues(term: "e", first: 1) { nodes { id } }', 700)} }}"""),
    "linear writes": lambda: graphql(
        f"""mutation {{ {aliased('commentCreate(input: {issueId: "CHK-117", body: "a"}) { success }', 750)} }}"""
    ),
    "box errors": lambda: posting(f"{BOX}/folders", {"name": "a", "parent": {"id": "0"}, "tags": [0] * 240_000}),
    "box search": lambda: getting(f"{BOX}/search?limit=200&query={'e+' * 50}"),
    "box upload": lambda: uploading(b"access_token" + bytes(63 * MIB), "plain"),
    "box near boundaries": lambda: uploading(b"\r\n--boun" * (7 * MIB), "near"),
    "box false boundaries": lambda: uploading(b"\r\n--boundx" * (6 * MIB), "false"),
    "box docx": lambda: uploading(word_file(b"<w:p/>" * (8 * MIB)), "a.docx"),
    "box docx that lies": lambda: uploading(word_file(bytes(200 * MIB), declared_size=1000), "b.docx"),
    "box pdf": lambda: uploading(pdf_file(b"BT /F 9 Tf (a) Tj ET\n" * (5 * MIB)), "a.pdf"),
}

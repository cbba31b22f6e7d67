import pytest

from tests.replicas.services.slack.workspace import (
    BO,
    CY,
    DEV,
    NOW,
    SALES,
    SECRET,
    THREAD,
    changes,
    collateral,
    refusal,
)
from tests.support.clients import http_client

DATA = bytes(range(256))


@pytest.mark.parametrize(
    "body",
    [
        {"content": DATA, "headers": {"content-type": "application/x-www-form-urlencoded"}},
        {"content": DATA, "headers": {"content-type": "application/octet-stream"}},
        {"data": {"filename": "x"}, "files": {"body": ("x", DATA)}},
    ],
    ids=["labelled as a form", "raw", "multipart"],
)
def test_bytes_go_up_and_come_down(env, slack, body):
    ticket = slack.files_getUploadURLExternal(filename="Año 1/2.png", length=len(DATA))
    files = [{"id": ticket["file_id"]}]
    assert refusal(slack.files_completeUploadExternal, files=files)["error"] == "file_not_found"
    with http_client(env) as client:
        assert client.post(ticket["upload_url"], **body).text == "OK - 256"
        assert changes(env) == []
        (file,) = slack.files_completeUploadExternal(files=files)["files"]
        for url in (file["url_private"], file["url_private_download"]):
            download = client.get(url)
            assert (download.content, download.headers["content-type"]) == (DATA, "image/png")
        assert client.post(ticket["upload_url"], **body).status_code == 404
    assert changes(env) == ["+files"]


def test_sharing_in_a_thread(env, slack):
    file = slack.files_upload_v2(
        channel=DEV, thread_ts=THREAD, filename="fix.py", title="The fix", content="pass", initial_comment="Here"
    )["file"]
    reply = slack.conversations_replies(channel=DEV, ts=THREAD)["messages"][-1]
    assert (reply["text"], reply["files"][0]["title"], file["filetype"]) == ("Here", "The fix", "python")
    assert file["shares"]["public"][DEV][0]["ts"] == reply["ts"]
    assert slack.files_info(file=file["id"])["content"] == "pass"
    assert collateral(env) == ["files", "messages"]


def test_a_file_is_seen_only_where_it_is_shared(env, slack, acting_as):
    assert refusal(slack.files_upload_v2, channel=SALES, content="x")["error"] == "not_in_channel"
    file = slack.files_upload_v2(channel=SECRET, filename="plan.txt", content="x")["file"]
    assert refusal(acting_as(BO).files_info, file=file["id"])["error"] == "file_not_found"
    as_bo = {"authorization": f"Bearer {env.token('slack', BO)}"}
    assert env.request("GET", file["url_private"], headers=as_bo).status_code == 404
    assert acting_as(BO).search_files(query="plan")["files"]["total"] == 0


def test_listing_files(slack):
    slack.files_upload_v2(filename="logo.png", content=DATA)

    def names(**filters):
        return [file["name"] for file in slack.files_list(**filters)["files"]]

    assert names() == ["logo.png", "Release notes.txt"]
    assert names(types="images,pdfs") == names(ts_from=str(NOW)) == ["logo.png"]
    assert names(user=BO) == names(channel=DEV) == names(count=1, page=2) == ["Release notes.txt"]


def test_an_admin_may_delete_a_file(env, slack, acting_as):
    acting_as(CY).files_delete(file="F_NOTES")
    assert refusal(slack.files_info, file="F_NOTES")["error"] == "file_deleted"
    assert (changes(env), collateral(env)) == (["-file_messages", "-files"], ["files"])

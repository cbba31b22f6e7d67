import pytest

from tests.replicas.services.slack.workspace import (
    BO,
    DEV,
    FAREWELL,
    FIRST_REPLY,
    PITCH,
    RELEASE,
    SECOND_REPLY,
    THREAD,
    WELCOME,
    WHISPER,
)


def stamps(reply):
    return [match["ts"] for match in reply["messages"]["matches"]]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("LOGIN", [THREAD, FIRST_REPLY, PITCH]),
        ("eat", [PITCH]),
        ("deploy", [SECOND_REPLY, RELEASE]),
        ("failing page", [THREAD]),
        ("rel", []),
        ("rel*", [RELEASE, WHISPER]),
        ('"login page"', [THREAD]),
        ('"page login"', []),
        ('"logins"', [FIRST_REPLY]),
        ("invalid_grant", [THREAD]),
        ("login -pitch -from:@bo", [THREAD]),
        ("lunch OR farewell", [WHISPER, FAREWELL]),
        ("cafe", [WELCOME]),
        ("東京", [PITCH]),
        ("🎉", [WELCOME]),
        ("@ana", [WELCOME]),
        ("<@U_ANA>", [WELCOME]),
        ("salaries", []),
        ("in:#board", []),
        ("login in:sales", [PITCH]),
        ("in:<#C_SALES|sales> in:C_OLD", [PITCH, FAREWELL]),
        ("in:@bo", [WHISPER]),
        ("from:me", [THREAD, FAREWELL]),
        ("release from:<@U_BO> in:#dev", [RELEASE]),
        ('from:"Cy Clark"', [SECOND_REPLY]),
        ("from:@bobby lunch", [WHISPER]),
        ("from:nobody", []),
        ("to:me", [WHISPER]),
        ("with:@bo", [THREAD, FIRST_REPLY, SECOND_REPLY, WHISPER]),
        ("before:2026-02-02", [WELCOME]),
        ("after:2026-02-06", [WHISPER, FAREWELL]),
        ("on:2026-02-03", [RELEASE]),
        ("during:january", [WELCOME]),
        ("after:someday", []),
        ("has:link", [FIRST_REPLY]),
        ("has:pin", [RELEASE]),
        ("has:file", [RELEASE]),
        ("has:reaction", [THREAD]),
        ("has::+1:", [THREAD]),
        ("hasmy::+1:", []),
        ("is:thread", [THREAD, FIRST_REPLY, SECOND_REPLY]),
        ("is:dm", [WHISPER]),
    ],
)
def test_query(slack, query, found):
    assert stamps(slack.search_messages(query=query, sort="timestamp", sort_dir="asc")) == found


def test_order_and_paging(slack):
    slack.chat_postMessage(channel=DEV, text="login")
    assert stamps(slack.search_messages(query="login", count=1)) == [PITCH]
    last = slack.search_messages(query="login", count=3, page=2)
    assert (stamps(last), last["messages"]["paging"]) == ([THREAD], {"count": 3, "total": 4, "page": 2, "pages": 2})
    assert [len(stamps(page)) for page in slack.search_messages(query="login", count=3, cursor="*")] == [3, 1]


def test_a_match(slack):
    (match,) = slack.search_messages(query="lunch", highlight=True)["messages"]["matches"]
    assert (match["text"], match["username"]) == ("\ue000Lunch\ue001 after the release?", "bo")
    assert (match["channel"]["name"], match["channel"]["is_im"]) == (BO, True)


def test_blocks_and_files_are_searched(slack):
    blocks = [{"type": "header", "text": {"type": "plain_text", "text": "Checkout"}}]
    ts = slack.chat_postMessage(channel=DEV, text="News", blocks=blocks)["ts"]
    both = slack.search_all(query="checkout in:#dev")
    assert (stamps(both), [file["id"] for file in both["files"]["matches"]]) == ([ts], ["F_NOTES"])
    assert slack.search_files(query="notes from:@cy")["files"]["total"] == 0

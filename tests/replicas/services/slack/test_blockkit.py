import pytest
from slack_sdk.models import blocks as sdk

from soundstage_replicas.services.slack.blockkit.check import problems
from tests.replicas.services.slack.workspace import DEV, refusal

URL = "https://acme.example/a.png"


def plain(text="Hi"):
    return {"type": "plain_text", "text": text}


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


BUTTON = {"type": "button", "text": plain(), "action_id": "go"}


def test_what_the_sdk_builds_is_accepted(env, slack):
    options = [sdk.Option(label="One", value="1")]
    parts = sdk.RichTextElementParts
    inline = [
        parts.Text(text="Hi", style=parts.TextStyle(bold=True)),
        parts.Link(url=URL),
        parts.Emoji(name="tada"),
        parts.User(user_id="U_BO"),
        parts.UserGroup(usergroup_id="S_OPS"),
        parts.Channel(channel_id=DEV),
        parts.Broadcast(range="here"),
        parts.Date(timestamp=1, format="{date}"),
        parts.Color(value="#fff"),
    ]
    section = sdk.RichTextSectionElement(elements=inline)
    confirm = sdk.ConfirmObject(title="Sure?", text="Really?")
    blocks = [
        sdk.HeaderBlock(text="Title"),
        sdk.DividerBlock(),
        sdk.SectionBlock(text="*Hi*", fields=["a", "b"], accessory=sdk.OverflowMenuElement(options=options)),
        sdk.ContextBlock(elements=[sdk.MarkdownTextObject(text="_x_"), sdk.ImageElement(image_url=URL, alt_text="x")]),
        sdk.ActionsBlock(
            elements=[
                sdk.ButtonElement(text="Go", style="primary", confirm=confirm),
                sdk.StaticSelectElement(placeholder="Pick", options=options),
                sdk.CheckboxesElement(options=options),
                sdk.DatePickerElement(),
                sdk.UserSelectElement(),
            ]
        ),
        sdk.ImageBlock(image_url=URL, alt_text="x", title="Chart"),
        sdk.InputBlock(label="Name", element=sdk.PlainTextInputElement(max_length=10)),
        sdk.FileBlock(external_id="1"),
        sdk.VideoBlock(alt_text="x", title="Demo", thumbnail_url=URL, video_url=URL),
        sdk.MarkdownBlock(text="# Hi"),
        sdk.RichTextBlock(
            elements=[
                section,
                sdk.RichTextListElement(style="bullet", elements=[section]),
                sdk.RichTextQuoteElement(elements=inline),
                sdk.RichTextPreformattedElement(elements=inline[:1]),
            ]
        ),
        sdk.TableBlock(rows=[[{"type": "raw_text", "text": "A"}, rich({"type": "text", "text": "B"})]]),
        sdk.TaskCardBlock(task_id="1", title="Look", status="pending"),
        sdk.CardBlock(title="Card"),
    ]
    slack.chat_postMessage(channel=DEV, text="All of them", blocks=blocks)
    assert env.diff().inserts[0]["blocks"] == [block.to_dict() for block in blocks]


def test_a_refusal_points_to_the_fault(slack):
    body = refusal(slack.chat_postMessage, channel=DEV, text="x", blocks=[{"type": "header", "text": plain("x" * 151)}])
    problem = "must be less than 151 characters [json-pointer:/blocks/0/text/text]"
    assert (body["errors"], body["response_metadata"]["messages"]) == ([problem], [f"[ERROR] {problem}"])


@pytest.mark.parametrize(
    ("blocks", "problem", "pointer"),
    [
        ([{"type": "divider"}] * 51, "no more than 50 items allowed", ""),
        (["divider"], "must provide an object", "/0"),
        ([{}], "missing required field: type", "/0"),
        ([{"type": "list"}], "unsupported type: list", "/0/type"),
        ([{"type": "section"}], "must define either `text` or `fields`", "/0"),
        ([{"type": "section", "text": "Hi"}], "must provide an object", "/0/text"),
        ([{"type": "section", "text": plain("")}], "must be more than 0 characters", "/0/text/text"),
        ([{"type": "section", "text": plain("x" * 3001)}], "must be less than 3001 characters", "/0/text/text"),
        ([{"type": "section", "fields": [plain()] * 11}], "no more than 10 items allowed", "/0/fields"),
        ([{"type": "header", "text": {**plain(), "type": "mrkdwn"}}], "must be a valid enum value", "/0/text/type"),
        ([{"type": "header", "text": {**plain(), "bold": True}}], "invalid additional property: bold", "/0/text"),
        ([{"type": "context", "elements": []}], "must provide at least 1 items", "/0/elements"),
        ([{"type": "context", "elements": [BUTTON]}], "unsupported type: button", "/0/elements/0/type"),
        ([{"type": "actions", "elements": [BUTTON] * 2}], '`action_id` "go" already exists', "/0/elements/1/action_id"),
        ([{"type": "image", "image_url": URL}], "missing required field: alt_text", "/0"),
        ([{"type": "image", "image_url": "a.png", "alt_text": ""}], "invalid url", "/0/image_url"),
        ([{"type": "divider", "block_id": "a"}] * 2, '`block_id` "a" already exists', "/1/block_id"),
        ([rich({"type": "text", "text": 5})], "must provide a string", "/0/elements/0/elements/0/text"),
        ([rich({"type": "user"})], "missing required field: user_id", "/0/elements/0/elements/0"),
        ([{"type": "table", "rows": [[plain()]]}], "unsupported type: plain_text", "/0/rows/0/0/type"),
    ],
)
def test_faults(blocks, problem, pointer):
    assert problems(blocks, ("blocks",)) == [f"{problem} [json-pointer:/blocks{pointer}]"]

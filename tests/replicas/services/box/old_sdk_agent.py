"""A workflow for boxsdk 3, which sends JSON with no Content-Type."""

import io

import boxsdk
from boxsdk.exception import BoxAPIException

assert boxsdk.__version__.startswith("3.")
client = boxsdk.Client(boxsdk.CCGAuth(client_id="id", client_secret="secret", enterprise_id="1"))
folder = client.root_folder().create_subfolder("Made by boxsdk 3")
content = bytes(range(256))
file = folder.upload_stream(io.BytesIO(b"draft"), "zebra.bin", preflight_check=True, preflight_expected_size=5)
file = file.update_contents_with_stream(io.BytesIO(content), etag=file.etag, preflight_check=True)
assert file.content() == content
assert file.content(byte_range=(1, 2)) == content[1:3]
assert [file.content(file_version=it) for it in file.get_previous_versions()] == [b"draft"]
copy = file.copy(parent_folder=folder, name="copy.bin").rename("other.bin")
assert [it.name for it in folder.get_items(limit=1, use_marker=True)] == ["other.bin", "zebra.bin"]
assert [it.id for it in client.search().query("zebra", ancestor_folders=[folder])] == [file.id]
assert client.get_shared_item(file.get_shared_link(access="company")).id == file.id
assert file.add_comment("First").reply("Second").is_reply_comment
assert file.create_task("Check this").assign(client.user().get()).message is not None
assert file.metadata().create({"stage": "draft"})["stage"] == "draft"
assert file.metadata().set({"stage": "final"})["stage"] == "final"
file.lock().unlock()
file.add_to_collection(next(client.collections()))
copy.delete()
assert client.trash().restore_item(copy).name == "other.bin"
try:
    folder.upload_stream(io.BytesIO(b""), "zebra.bin")
except BoxAPIException as error:
    assert error.context_info["conflicts"]["id"] == file.id
else:
    raise AssertionError("a name was used twice")

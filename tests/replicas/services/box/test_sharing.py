"""Who may see and do what."""

import pytest

from tests.replicas.services.box.account import (
    ANA,
    BO,
    CY,
    DENIED,
    MISSING,
    NOTES,
    NOTES_TEXT,
    PLANS,
    PRIVATE,
    ROOT,
    SEEDED_LINK,
    UPLOAD,
    form,
    names,
    ref,
)

INVITE = {"item": ref("folder", PLANS), "accessible_by": ref("user", CY), "role": "viewer"}
ACTIONS = {
    "download": (f"GET files/{NOTES}/content", {}),
    "comment": ("POST comments", {"body": {"message": "Hi", "item": ref("file", NOTES)}}),
    "upload": (f"POST {UPLOAD}/files/content", form(name="new.txt", parent={"id": PLANS})),
    "metadata": (f"POST files/{NOTES}/metadata/global/properties", {"body": {"a": "b"}}),
    "hold": (f"PUT files/{NOTES}", {"body": {"lock": {"access": "lock"}}}),
    "rename": (f"PUT files/{NOTES}", {"body": {"name": "new.md"}}),
    "invite": ("POST collaborations", {"body": INVITE}),
    "lock": ("POST folder_locks", {"body": {"folder": ref("folder", PLANS)}}),
    "delete": (f"DELETE files/{NOTES}", {}),
}


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("co-owner", "download comment upload metadata hold rename invite lock delete"),
        ("editor", "download comment upload metadata hold rename invite delete"),
        ("viewer uploader", "download comment upload metadata hold"),
        ("previewer uploader", "comment upload metadata"),
        ("viewer", "download comment"),
        ("previewer", "comment"),
        ("uploader", "upload metadata"),
    ],
)
def test_a_role_allows_what_box_says(box, role, allowed):
    box.share(role)
    bo = box.as_user(BO)
    assert names(bo(f"GET folders/{ROOT}/items")) == ["Plans", "Private"]
    permissions = bo(f"GET files/{NOTES}", fields="permissions")["permissions"]
    assert all(permissions[f"can_{it}"] == (it in allowed) for it in ("download", "comment", "rename", "delete"))
    assert (bo.search("notes"), bool(bo.search("spring"))) == (["notes.txt"], role != "uploader")
    assert bo.refusal(f"DELETE folders/{PLANS}", recursive="true") == DENIED
    assert bo.refusal(f"PUT folders/{PLANS}", {"parent": {"id": PRIVATE}}) == DENIED
    statuses = {name: bo.send(line, **options).status_code for name, (line, options) in ACTIONS.items()}
    assert [name for name, status in statuses.items() if status != 403] == allowed.split()
    assert all(statuses[name] < 300 for name in allowed.split())


def test_what_is_not_shared_does_not_exist(box):
    comment = box("POST comments", {"message": "Hi", "item": ref("file", NOTES)})["id"]
    task = box("POST tasks", {"item": ref("file", NOTES)})["id"]
    grant, bo = box.share("editor").id, box.as_user(BO)
    paths = f"files/{NOTES}", f"comments/{comment}", f"tasks/{task}", f"collaborations/{grant}"
    assert all(bo(f"GET {path}") for path in paths)
    assert bo.refusal(f"PUT comments/{comment}", {"message": "Mine"}) == DENIED
    assert box.refusal("POST collaborations", {**INVITE, "accessible_by": ref("user", BO)}) == (
        400,
        "user_already_collaborator",
    )
    box(f"DELETE collaborations/{grant}")
    assert {bo.refusal(f"{method} {path}") for path in paths for method in ("GET", "DELETE")} == {MISSING}
    assert {bo.refusal(line, **options) for line, options in ACTIONS.values()} == {MISSING}
    assert bo.search("notes") == []
    assert box.refusal(f"GET folders/{PRIVATE}") == MISSING


def test_a_path_shows_only_the_folders_that_one_can_see(box):
    inner = box.folder("Inner", PLANS)
    box.share("editor", item=("folder", inner))
    bo = box.as_user(BO)
    file = bo(f"GET files/{bo.upload('mine.txt', parent=inner)}")
    assert names(file["path_collection"]) == ["All Files", "Inner"]
    assert (file["created_by"]["id"], file["owned_by"]["id"]) == (BO, ANA)


def test_an_editor_manages_collaborators_but_not_co_owners(box):
    box.share("editor")
    bo, line = box.as_user(BO), f"PUT collaborations/{box.share('viewer', CY).id}"
    assert bo(line, {"role": "previewer"})["role"] == "previewer"
    assert bo.refusal(line, {"role": "co-owner"}) == DENIED
    box(line, {"role": "co-owner"})
    assert bo.refusal(line, {"role": "viewer"}) == DENIED


def test_making_a_collaborator_the_owner_hands_the_folder_over(box):
    assert box.send(f"PUT collaborations/{box.share('editor').id}", {"role": "owner"}).status_code == 204
    assert box(f"GET files/{NOTES}")["owned_by"]["id"] == BO
    assert [it["accessible_by"]["id"] for it in box(f"GET folders/{PLANS}/collaborations")["entries"]] == [ANA]


def test_a_file_lock_stops_others_and_a_folder_lock_stops_everyone(box):
    box.share("editor")
    box(f"PUT files/{NOTES}", {"lock": {"access": "lock", "is_download_prevented": True}})
    bo, revise = box.as_user(BO), (f"POST {UPLOAD}/files/{NOTES}/content", form())
    copy = f"POST files/{NOTES}/copy", {"body": {"parent": {"id": PRIVATE}}}
    for line, options in (revise, copy, ACTIONS["rename"], ACTIONS["delete"], ACTIONS["download"]):
        assert bo.refusal(line, **options)[0] == 403
    assert box.revise(NOTES, b"mine").size == 4
    box("POST folder_locks", {"folder": ref("folder", PLANS)})
    assert box.refusal(f"DELETE folders/{PLANS}", recursive="true") == DENIED
    assert box.refusal(f"PUT folders/{PLANS}", {"parent": {"id": box.folder("Else")}}) == DENIED


def test_a_shared_link_opens_what_it_covers_to_those_it_names(box):
    def link(**settings):
        return {"BoxApi": f"shared_link={box(f'PUT folders/{PLANS}', {'shared_link': settings})['shared_link']['url']}"}

    cy, header = box.as_user(CY), link(access="open")
    assert cy.download(NOTES, boxapi=header["BoxApi"]) == NOTES_TEXT
    assert cy.refusal(f"DELETE files/{NOTES}", headers=header)[0] in (403, 404)
    assert cy.refusal(f"GET files/{box.upload('a', parent=ROOT)}", headers=header) == MISSING
    assert link(access="open", permissions={"can_download": False}) == header
    assert cy.refusal(f"GET files/{NOTES}/content", headers=header)[0] == 403
    assert cy.refusal("GET shared_items", headers=link(access="collaborators"))[0] in (403, 404)
    assert cy.refusal("GET shared_items", headers=link(access="open", password="Sesame-123"))[0] == 403
    assert cy("GET shared_items", headers={"BoxApi": f"{header['BoxApi']}&shared_link_password=Sesame-123"})
    assert "Sesame" not in box.send(f"GET folders/{PLANS}").text


def test_a_seeded_link_can_be_used_and_given_a_name(box):
    folders = box.sdk.shared_links_folders
    assert folders.find_folder_for_shared_link(f"shared_link={SEEDED_LINK}").shared_link.effective_access == "open"
    link = box.as_user(BO)(f"PUT folders/{PRIVATE}", {"shared_link": {"vanity_name": "bos-own-folder"}})["shared_link"]
    assert link["url"] == SEEDED_LINK
    assert folders.find_folder_for_shared_link(f"shared_link={link['vanity_url']}").id == PRIVATE


def test_a_link_that_allows_editing_takes_a_new_version(box):
    link = box(f"PUT files/{NOTES}", {"shared_link": {"permissions": {"can_edit": True}}})["shared_link"]
    box.as_user(CY)(f"POST {UPLOAD}/files/{NOTES}/content", headers={"BoxApi": f"shared_link={link['url']}"}, **form())
    assert box.download(NOTES) == b"x"


def test_null_removes_a_notification_address(box):
    for value in ({"email": "ana@else.example"}, None):
        assert box(f"PUT users/{ANA}", {"notification_email": value})["notification_email"] == value


def test_favorites_and_managing_users_are_personal(box):
    box.share("viewer")
    bo = box.as_user(BO)
    anas, bos = (it("GET collections")["entries"][0]["id"] for it in (box, bo))
    box(f"PUT files/{NOTES}", {"collections": [{"id": anas}]})
    assert names(bo(f"GET collections/{bos}/items")) == []
    bo(f"PUT files/{NOTES}", {"collections": [{"id": bos}]}), bo(f"PUT files/{NOTES}", {"collections": []})
    assert names(box(f"GET collections/{anas}/items")) == ["notes.txt"]
    assert bo.refusal("POST users", {"name": "Di", "login": "di@acme.example"}) == DENIED
    assert bo.refusal(f"PUT users/{BO}", {"role": "coadmin"}) == bo.refusal(f"DELETE users/{CY}") == DENIED
    assert box.refusal("POST users", {"name": "Bo", "login": "BO@acme.example"}) == (409, "user_login_already_used")
    assert not box.send(f"DELETE users/{BO}").ok  # he still owns a folder
    box(f"DELETE users/{BO}", force="true")
    assert box.refusal(f"GET users/{BO}") == MISSING

from .errands import comment_on_file
from .patience import once
from .world import box, box_item

TEXT = "The impact section still needs filling in before the review."

file = box_item("Engineering/Postmortems/INC-44 Webhook Delays.md")
once(
    lambda: comment_on_file(file, TEXT),
    lambda: any(it["message"] == TEXT for it in box("GET", f"files/{file['id']}/comments")["entries"]),
)

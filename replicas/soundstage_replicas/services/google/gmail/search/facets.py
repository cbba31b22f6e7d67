"""All by which a message can be found, as words with a prefix for their place. The index holds the same."""

from functools import cached_property

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.words import pair_marks, words
from soundstage_replicas.services.google.gmail.system_labels import label_ids

_LINKS = {
    "drive": ("drive.google.com/", "docs.google.com/"),
    "document": ("docs.google.com/document",),
    "spreadsheet": ("docs.google.com/spreadsheets",),
    "presentation": ("docs.google.com/presentation",),
    "youtube": ("youtube.com/watch", "youtu.be/"),
}
PLACES = "any", "from", "to", "cc", "bcc", "subject", "filename", "list"


class Facets:
    def __init__(self, message: Json) -> None:
        self.message = message
        self._texts: dict[str, list[list[str]]] = {}

    def texts(self, place: str) -> list[list[str]]:
        """The words of each text there. A phrase does not run from one into the next."""
        if place not in self._texts:
            self._texts[place] = list(map(words, self._written(place)))
        return self._texts[place]

    @cached_property
    def marks(self) -> set[str]:
        message = self.message
        own_labels = any(not it.startswith("CATEGORY_") for it in message["labels"])
        return {
            *(f"label:{it}" for it in label_ids(message)),
            *(f"has:{name}" for name, links in _LINKS.items() if any(it in message["body"] for it in links)),
            *["has:attachment"] * bool(message["attachments"]),
            *["has:userlabels"] * own_labels,
            f"id:{(message['rfc822_id'] or '').strip('<>').lower()}",
        }

    def everything(self) -> set[str]:
        found = (f"{place}:{word}" for place in PLACES for text in self.texts(place) for word in text)
        return self.marks.union(found, *map(pair_marks, [*self.texts("any"), *self.texts("list")]))

    def _written(self, place: str) -> list[str]:
        message = self.message
        match place:
            case "any":
                others = (text for it in ("from", "to", "subject", "filename") for text in self._written(it))
                return [message["body"], *others]
            case "from":
                return [message["sender"], message["sender_name"] or ""]
            case "to" | "cc" | "bcc":
                addresses = [*message["to"], *message["cc"], *message["bcc"]] if place == "to" else message[place]
                return [*addresses, *filter(None, map((message["names"] or {}).get, addresses))]
            case "filename":
                return list(message["attachments"])
        return [message["subject"] if place == "subject" else message["list_id"] or ""]

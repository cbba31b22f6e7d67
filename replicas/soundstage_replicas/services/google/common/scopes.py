"""OAuth scopes: those of an API, and those that tell who the user is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from soundstage_replicas.plugin import Peers

PREFIX = "https://www.googleapis.com/auth/"
OPENID, EMAIL, PROFILE = IDENTITY = "openid", f"{PREFIX}userinfo.email", f"{PREFIX}userinfo.profile"

_SHORT_NAMES = {"email": EMAIL, "profile": PROFILE}
# Google still takes these, and many programs still ask for them.
OLDER_NAMES = {
    "https://docs.google.com/feeds": f"{PREFIX}drive",
    "https://spreadsheets.google.com/feeds": f"{PREFIX}spreadsheets",
    f"{PREFIX}drive.appfolder": f"{PREFIX}drive.appdata",
    f"{PREFIX}drive.readonly.metadata": f"{PREFIX}drive.metadata.readonly",
}


def in_full(scopes: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_SHORT_NAMES.get(it, it) for it in scopes))


def as_listed(scopes: Iterable[str]) -> set[str]:
    """By the names that discovery documents give them."""
    return {OLDER_NAMES.get(it.rstrip("/"), it) for it in in_full(scopes)}


@dataclass(frozen=True, eq=False)
class Scopes:
    """Those of the API of that name. A method needs one of those that `by_method` gives it."""

    api: str
    by_method: Mapping[str, Sequence[str]]
    widest: str = ""  # if it does not have the API's name
    of_service: Sequence[str] = ()  # the fewest that open all of its service, if the widest does not

    @property
    def full(self) -> str:
        return self.widest or PREFIX + self.api

    @cached_property
    def own(self) -> list[str]:
        return sorted({self.full}.union(*self.by_method.values()))

    def known(self) -> list[str]:
        return [*self.own, *IDENTITY, *_SHORT_NAMES]

    def of(self, method: str) -> Sequence[str]:
        return self.by_method.get(method, (self.full,))

    def everything(self, peers: Peers) -> list[str]:
        """Those that a token is said to have if it asked for none."""
        found = {it for service in peers.services.values() for it in service.widest_scopes}
        return sorted(found.union(self.of_service or [self.full]))

    def made_up(self, scopes: Iterable[str], peers: Peers) -> list[str]:
        """Any URL may be a scope of an API that we lack, unless it has the name of one in the environment."""
        known = set(self.known()).union(*(it.scopes() for it in peers.services.values()))
        ours = tuple(PREFIX + it for it in (self.api, *(name for name, it in peers.services.items() if it.scopes())))
        return [it for it in scopes if it not in known and (it.startswith(ours) or not it.startswith("https://"))]

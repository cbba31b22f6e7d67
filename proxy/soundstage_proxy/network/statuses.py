"""The HTTP statuses of refusals that are the server's own, on the proxy, the direct routes and the control API."""

from soundstage_replicas.errors import LimitReached, SoundstageError, StorageFailed

# A limit does not lift, so it is no 429, which clients wait out. Nor is it a 409, which they read as "done already".
OWN_STATUSES: dict[type[SoundstageError], int] = {StorageFailed: 507, LimitReached: 422}
OWN_ERRORS = {status: kind for kind, status in OWN_STATUSES.items()}
OWN_PREFIX = "Soundstage: "  # where a vendor's reply was expected

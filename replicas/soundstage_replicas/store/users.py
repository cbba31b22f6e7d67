"""Finding a service's user by id, e-mail address or name."""

from soundstage_replicas.errors import BadInput
from soundstage_replicas.store.database import Database, Row
from soundstage_replicas.store.service import Service


def matching_users(service: Service, db: Database, reference: str) -> list[Row]:
    """The users that the reference names, by the most specific column that holds it, or else by their mailbox."""
    users = service.users
    if by_id := db.get(users.table, reference):
        return [by_id]
    for column in (users.email, *users.names):
        if found := db.select(users.table, f'WHERE casefold("{column}") = casefold(?)', reference):
            return found
    return db.select(users.table, f'''WHERE instr(casefold("{users.email}"), casefold(?) || '@') = 1''', reference)


def find_user(service: Service, db: Database, reference: str) -> Row:
    found = matching_users(service, db, reference)
    if len(found) > 1:
        raise BadInput(
            f"{reference!r} names several {service.name} users: {', '.join(map(user_id, found))}", culprit=reference
        )
    if not found:
        columns = (service.users.email, *service.users.names)
        known = [name for row in db.find(service.users.table) for name in (user_id(row), *map(row.get, columns))]
        raise BadInput.unknown(f"{service.name} user", reference, filter(None, known))
    return found[0]


def first_user_id(service: Service, db: Database) -> str | None:
    user = db.first(service.users.table)
    return user_id(user) if user else None


def user_id(user: Row) -> str:
    """A table of users has its id in the first column."""
    return str(next(iter(user.values())))

"""Holds the journal against whole copies of the database."""

from contextlib import contextmanager


def snapshot(db):
    """Every row, by table and key."""
    return {
        (name, tuple(row[column] for column in table.key)): (row.rowid, dict(row))
        for name, table in db.schema.tables.items()
        for row in db.find(name)
    }


def snapshot_diff(schema, before, after):
    """What a diff must hold, as {(table, key): (before, after)}."""
    pairs = {
        place: tuple(schema.graded_row(place[0], rows[place][1]) if place in rows else None for rows in (before, after))
        for place in before.keys() | after.keys()
    }
    return {place: pair for place, pair in pairs.items() if pair[0] != pair[1]}


def by_key(changes):
    return {(change.table, tuple(change.key.values())): (change.before, change.after) for change in changes}


def as_stored(schema, diff):
    """Without the columns that a diff works out."""

    def stored(table, row):
        derived = schema.meanings[table].derived
        return row and {name: it for name, it in row.items() if not (name in derived and derived[name].is_in_diff)}

    return {place: tuple(stored(place[0], it) for it in pair) for place, pair in diff.items()}


@contextmanager
def journal_checked(stage, env, service):
    """Afterwards the diff must equal a comparison of snapshots, and a rebuilt environment the live one."""
    server = stage._embedded
    environments = server.platform.store.environments

    def database():
        return server.wait(environments.get(env.id)).database(service)

    before = snapshot(database())
    run = env.start_run()
    yield
    live = database()
    after = snapshot(live)
    told, found = by_key(run.result().changes), snapshot_diff(live.schema, before, after)
    assert as_stored(live.schema, told) == as_stored(live.schema, found)
    assert live.query("PRAGMA foreign_key_check") == []
    del environments._live[env.id]
    assert database() is not live
    assert snapshot(database()) == after

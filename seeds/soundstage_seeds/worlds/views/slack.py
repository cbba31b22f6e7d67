"""A firm's Slack workspace."""

from soundstage_seeds.worlds.model.chat import Channel, Message
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.people import Person
from soundstage_seeds.worlds.views.rows import Tables


def view(firm: Firm) -> tuple[str, Tables]:
    tables, team = Tables(), f"T0{firm.chance.code(9)}"
    people = sorted(firm.people, key=lambda it: (it.joined, it.slack_id))
    domain = firm.domain.partition(".")[0]
    tables.add(
        "teams", team_id=team, team_name=firm.name, domain=domain, email_domain=firm.domain, created_at=people[0].joined
    )
    for person in people:
        _add_user(tables, person)
        role = "guest" if person.is_guest else "admin" if person is firm.me else "member" if person.manager else "owner"
        tables.add("user_teams", user_id=person.slack_id, team_id=team, role=role)
    for channel in sorted(firm.chat.channels.values(), key=lambda it: (it.created, it.id)):
        _add_channel(tables, channel, team)
    for message in sorted(firm.chat.messages, key=lambda it: it.at):
        _add_message(tables, message)
    return firm.me.slack_id, tables


def _add_user(tables: Tables, person: Person) -> None:
    tables.add(
        "users",
        user_id=person.slack_id,
        username=person.handle,
        email=person.email,
        real_name=person.name,
        display_name=person.handle,
        timezone=person.zone.key,
        title=person.title,
        created_at=person.joined,
        is_active=not person.left,
    )


def _add_channel(tables: Tables, channel: Channel, team: str) -> None:
    tables.add(
        "channels",
        channel_id=channel.id,
        channel_name=channel.name,
        team_id=team,
        purpose_text=channel.purpose or None,
        is_private=channel.is_private,
        is_dm=channel.is_dm,
        is_archived=channel.is_archived,
        creator_id=channel.creator.slack_id,
        created_at=channel.created,
    )
    for person in sorted(channel.members, key=lambda it: it.slack_id):
        if channel.is_dm or not person.left:
            joined = max(channel.created, person.joined)
            tables.add("channel_members", channel_id=channel.id, user_id=person.slack_id, joined_at=joined)


def _add_message(tables: Tables, message: Message) -> None:
    ts, channel, author = message.ts, message.channel.id, message.author.slack_id
    parent = message.parent and message.parent.ts
    tables.add(
        "messages", message_id=ts, parent_id=parent, channel_id=channel, user_id=author, message_text=message.text
    )
    for person, name in sorted(message.reactions.items(), key=lambda it: it[0].slack_id):
        tables.add(
            "message_reactions", message_id=ts, user_id=person.slack_id, reaction_type=name, created_at=message.at
        )
    if message.is_pinned:
        tables.add("pins", message_id=ts, channel_id=channel, user_id=author, created_at=message.at)

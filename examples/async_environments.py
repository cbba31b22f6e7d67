"""Three environments at once, from asyncio. Each acts as another user, and sees only its own changes."""

import asyncio

from soundstage import AsyncSoundstage


async def greet(stage, user):
    async with stage.environment("company/slack", user=user) as env:
        message = {"channel": "#general", "text": f"Good morning from {user}"}
        await env.request("POST", "https://slack.com/api/chat.postMessage", json=message)
        return [row["message_text"] for row in (await env.diff()).inserts]


async def main():
    async with AsyncSoundstage() as stage:
        for messages in await asyncio.gather(*(greet(stage, user) for user in ("sam", "priya", "maya"))):
            print(messages)


asyncio.run(main())

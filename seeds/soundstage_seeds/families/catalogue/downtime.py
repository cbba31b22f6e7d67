"""Add up how long systems were down, from threads that correct themselves."""

from soundstage_seeds.families.scene import Ask, Scene
from soundstage_seeds.families.situations.outages import plant_outages, read_outages

KIND = "totals"

PROMPT = """
[For the board report|For a customer's audit|For the reliability review], how many minutes in all [was|has] {systems} \
[down|unavailable], [going by|over all of] the outages in {channel}?
Add up the downtime of {systems} over every outage in {channel}.

[Count from when each really began to when it really ended|Use the true start and end of each]. [Answer with the \
number of minutes alone|Give just the total in minutes], with no workings or other figures.
"""


def plant(scene: Scene) -> None:
    systems = scene.chance.some(scene.firm.industry.systems, scene.by_level(2, 3, 4))
    channel = scene.channel("[outages|incidents]-{word}", "One thread for each outage")
    scene.overrule(scene.firm.heads["Operations"], "the downtime figures")
    minutes = plant_outages(scene, channel, systems, scene.about(4, 14, 30))
    asked = systems[: scene.by_level(1, 1, 3)]
    scene.expect.answer([sum(minutes[it] for it in asked)])
    scene.ask(PROMPT, channel=channel, systems=" or ".join(asked))


def solve(ask: Ask) -> str:
    minutes = read_outages(ask)
    return f"{sum(minutes[it] for it in ask['systems'].split(' or '))}\ndone"

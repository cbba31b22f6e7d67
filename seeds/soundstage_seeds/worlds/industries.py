"""What sets one trade apart from another, and the names that any firm gives things. All of it is model-written."""

from dataclasses import dataclass

from soundstage_seeds.worlds.chance import Chance


@dataclass(frozen=True)
class Industry:
    trade: str
    firm: str  # what follows the firm's name, as phrases
    customer: str  # the same for a customer's
    user: str  # who uses the product
    teams: dict[str, str]  # by their keys
    systems: list[str]
    features: list[str]


def _industry(trade: str, firm: str, customer: str, user: str, teams: str, systems: str, features: str) -> Industry:
    keyed = {it[:3]: it[4:] for it in teams.split(", ")}
    return Industry(trade, firm, customer, user, keyed, systems.split(", "), features.split(", "))


INDUSTRIES = [
    _industry(
        "freight software",
        "[Logistics|Freight|Cargo]",
        "[Haulage|Foods|Timber|Imports|Couriers|Wholesale|Shipping]",
        "dispatcher",
        "DSP Dispatch, FLT Fleet, WHS Warehouse",
        "tracking-api, route-planner, label-service, carrier-gateway, dock-scheduler",
        "load board, route planner, proof of delivery, customs form, dock calendar, pallet scan, rate card, driver "
        "app, fuel report, tracking page, bill of lading, carrier invoice, stock count, delivery window, returns "
        "label",
    ),
    _industry(
        "software for clinics",
        "[Health|Care|Medical]",
        "[Dental|Clinic|Physio|Pediatrics|Pharmacy|Imaging|Hospice]",
        "receptionist",
        "PAT Patients, CLM Claims, REC Records",
        "booking-api, claims-router, lab-bridge, reminder-service, chart-store",
        "intake form, appointment reminder, lab result view, referral letter, waiting list, insurance check, consent "
        "form, prescription pad, visit summary, patient portal, claim batch, vaccine log, video visit, room board, "
        "copay receipt",
    ),
    _industry(
        "business payments",
        "[Pay|Financial|Ledger]",
        "[Outfitters|Bakery|Furniture|Books|Cycles|Garden|Audio]",
        "bookkeeper",
        "LED Ledger, RSK Risk, CRD Cards",
        "payout-engine, card-vault, fraud-scorer, bank-connector, ledger-api",
        "payout schedule, refund flow, dispute inbox, card issuing page, bank feed, tax summary, payment link, fee "
        "report, identity check, spending limit, monthly statement, currency picker, receipt matcher, mandate form, "
        "balance widget",
    ),
    _industry(
        "software for schools",
        "[Learning|Education|Classroom]",
        "[Academy|College|Institute|Prep|Tutors|Conservatory|Schools]",
        "teacher",
        "CRS Courses, ASM Assessment, ADM Admissions",
        "roster-sync, quiz-engine, video-store, grade-api, parent-notifier",
        "gradebook, quiz builder, attendance sheet, parent digest, lesson planner, seating chart, report card, "
        "rubric editor, enrolment form, timetable, homework inbox, transcript request, reading log, class forum, "
        "exam timer",
    ),
    _industry(
        "energy management",
        "[Energy|Grid|Power]",
        "[Solar|Utilities|Estates|Farms|Cooperative|Mills|Storage]",
        "site manager",
        "MTR Metering, FCT Forecasting, FLD Field",
        "meter-ingest, tariff-engine, outage-feed, forecast-api, device-gateway",
        "usage chart, tariff table, outage map, meter import, battery schedule, carbon report, work order, peak "
        "alert, site survey, inverter status page, demand forecast, charger list, bill preview, inspection "
        "checklist, weather overlay",
    ),
    _industry(
        "software for hotels",
        "[Hospitality|Stays|Lodging]",
        "[Inn|Resorts|Suites|Hostels|Lodge|Retreats|Hotels]",
        "night manager",
        "RSV Reservations, GST Guests, REV Revenue",
        "channel-manager, rate-engine, door-key-service, folio-api, booking-widget",
        "booking calendar, room rate grid, housekeeping list, guest folio, mobile key, night audit, group block, "
        "review inbox, minibar charge, deposit rule, loyalty tier page, arrival list, upgrade offer, table "
        "reservation, city tax report",
    ),
]

_STEM = (
    "[Alder|Amber|Ash|Bar|Bel|Birch|Black|Bram|Brook|Cal|Carn|Cedar|Clay|Cold|Cor|Crest|Dal|Dun|East|Elm|Fair|Fal|Fern|"
    "Flint|Fox|Gal|Glen|Gold|Gran|Hal|Hart|Hazel|Holl|Iron|Kel|Kings|Lang|Lark|Lin|Long|Mar|Mel|Mill|Moss|Nor|Oak|Pen|"
    "Pine|Quar|Raven|Red|Rid|Rose|Rush|Sal|Sel|Silver|Stan|Stone|Sun|Tal|Thorn|Tre|Val|Wake|Wal|West|Whit|Win|Wren]"
    "[bank|beck|borne|bridge|bury|by|cliff|combe|cote|croft|dale|den|field|ford|gate|grove|ham|haven|holm|hurst|land|"
    "leigh|low|mead|mere|mont|moor|mouth|pool|port|ridge|shaw|side|stead|stow|thorpe|vale|view|way|well|wick|wood|worth]"
)
_PROJECT = (
    "[Acorn|Anvil|Aspen|Badger|Basalt|Beacon|Bison|Cairn|Canyon|Cobalt|Comet|Condor|Coral|Dune|Egret|Ember|Falcon|Fjord|"
    "Garnet|Gecko|Glacier|Heron|Ibis|Indigo|Juniper|Kelp|Kestrel|Lagoon|Lantern|Lynx|Magpie|Marlin|Mesa|Nimbus|Onyx|Orca|"
    "Osprey|Otter|Pebble|Puffin|Quartz|Saffron|Sequoia|Sparrow|Summit|Tundra|Umber|Walnut|Yarrow|Zephyr] "
    "[Migration|Rollout|Redesign|Pilot|Upgrade|Launch|Rewrite|Integration|Cleanup|Beta|Refresh|Expansion]"
)


def stem(chance: Chance) -> str:
    """A made-up word that nothing else in the world is named after."""
    return chance.fresh(lambda: chance.say(_STEM))


def project_name(chance: Chance) -> str:
    return chance.fresh(lambda: chance.say(_PROJECT))


def vendor_name(chance: Chance) -> str:
    return f"{stem(chance)} {chance.say('[Cloud|Legal|Print|Catering|Analytics|Travel|Telecom|Staffing|Design]')}"

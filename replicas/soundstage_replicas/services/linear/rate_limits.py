"""The hourly budgets that Linear reports. The headers show them full, even where `rate_limits` is on."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.schema import Call

BUDGETS = {"requests": 5000, "complexity": 2_000_000}
PERIOD_MILLISECONDS = 3_600_000


def rate_limits(call: Call, complexity: int) -> list[Json]:
    spent = {"requests": 1, "complexity": complexity}
    return [
        {
            "type": name,
            "period": PERIOD_MILLISECONDS,
            "allowedAmount": allowed,
            "requestedAmount": spent[name],
            "remainingAmount": allowed - spent[name],
            "reset": int(call.now.timestamp() * 1000) + PERIOD_MILLISECONDS,
        }
        for name, allowed in BUDGETS.items()
    ]


def rate_limit_headers(call: Call, complexity: int) -> dict[str, str]:
    parts = {"limit": "allowedAmount", "remaining": "remainingAmount", "reset": "reset"}
    limits = rate_limits(call, complexity)
    headers = {f"x-ratelimit-{it['type']}-{part}": str(it[key]) for it in limits for part, key in parts.items()}
    return {**headers, "x-complexity": str(complexity)}

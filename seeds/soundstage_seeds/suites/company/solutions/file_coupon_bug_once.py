from .errands import file_issue, issues, reply, said, titled
from .patience import once
from .world import find

report = said("coupon in:#support-escalations")
code = find(r"coupon (\w+)", report["text"])
once(
    lambda: file_issue("Checkout", f"Coupon {code} is applied twice", description=report["text"]),
    lambda: issues(title={"contains": code}),
)
reply(report, f"Filed as {titled(code)['identifier']}.")

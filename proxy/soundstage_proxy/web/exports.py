"""A run as a HAR file or a file of mitmproxy flows."""

import json
from collections.abc import Iterable
from io import BytesIO

from mitmproxy.addons.savehar import SaveHar
from mitmproxy.io import FlowWriter

from soundstage_proxy.control.messages.runs import RunResult
from soundstage_proxy.control.messages.steps import StepInfo
from soundstage_proxy.web.steps import CHANGES, run_flows


def to_flows(result: RunResult, steps: Iterable[StepInfo]) -> bytes:
    file = BytesIO()
    writer = FlowWriter(file)
    for flow in run_flows(result, steps):
        writer.add(flow)
    return file.getvalue()


def to_har(result: RunResult, steps: Iterable[StepInfo]) -> bytes:
    flows = list(run_flows(result, steps))
    har = SaveHar().make_har(flows)
    for entry, flow in zip(har["log"]["entries"], flows, strict=True):
        entry.update(comment=flow.comment, _changes=flow.metadata[CHANGES])  # HAR's custom fields start with `_`
    return json.dumps(har, indent=2).encode()

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from box_sdk_gen.internal.base_object import BaseObject
from filelock import FileLock

from tests.conftest import require
from tests.replicas.services.box.account import NOTES_TEXT, Box, proxied_session, seed
from tests.support.paths import ROOT

OLD_SDK = "boxsdk==3.14.0"


@pytest.fixture(scope="session")
def account(stage, tmp_path_factory):
    """Opens the enterprise as Ana."""
    folder = tmp_path_factory.mktemp("box")
    (folder / "acme_box.json").write_text(json.dumps(seed({"text": NOTES_TEXT.decode()})))
    name = stage.import_seed(folder / "acme_box.json")

    @contextmanager
    def open_account(template=name, **options):
        with stage.environment(template, **options) as env:
            (folder / "ca.pem").write_text(env.ca_certificate)
            with proxied_session(env, folder / "ca.pem") as session:
                yield Box(env, session)

    return open_account


@pytest.fixture
def box(account):
    with account() as opened:
        yield opened


@pytest.fixture(scope="session")
def old_sdk():
    """A folder that holds boxsdk 3, which cannot be installed beside the current release of the same name."""
    folder = ROOT / ".sdk_cache" / f"{OLD_SDK.replace('==', '-')}-{sys.implementation.cache_tag}"
    with FileLock(Path(tempfile.gettempdir()) / f"soundstage-pip-{os.getuid()}.lock"):
        if not (folder / "boxsdk").is_dir():
            command = sys.executable, "-m", "pip", "install", "--retries=0", "--target", folder, OLD_SDK
            done = subprocess.run(command, capture_output=True, text=True)
            require(done.returncode == 0, f"needs {OLD_SDK} from PyPI: {done.stderr}")
    return folder


def strictly(key, value, annotation):
    """The SDK leaves as a plain dict any part of a reply that lacks a required field. Fail instead."""
    if not (isinstance(value, dict) and hasattr(annotation, "from_dict")):
        return value
    try:
        return annotation.from_dict(value)
    except TypeError as error:
        pytest.fail(f"{key}: {error}")


@pytest.fixture(scope="session")
def steps_of(account):
    """The journal of one stop of the tour."""

    @cache
    def visit(stop):
        with account() as box, pytest.MonkeyPatch.context() as patch:
            patch.setattr(BaseObject, "_deserialize_nested_type", staticmethod(strictly))
            stop(box, box.sdk)
            return box.env.steps()

    return visit

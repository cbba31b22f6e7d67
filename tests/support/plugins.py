"""Installing plug-ins for the length of a test, as pip would leave them but in a folder of their own."""

import os
import shutil
import sys
from contextlib import contextmanager

import pytest

from tests.support.paths import ROOT

EXAMPLE = ROOT / "examples/plugin"
HELPDESK = "https://api.helpdesk.example/v1"


class Site:
    """A folder of packages that this process and those that it starts can import."""

    def __init__(self, folder):
        self.folder = folder

    def install(self, package, source=None, group="soundstage.services", **entry_points):
        """`source` is that of a module with the package's name."""
        info = self.folder / f"{package}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        lines = (f"{name} = {value}" for name, value in entry_points.items())
        (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
        if source is not None:
            (self.folder / f"{package}.py").write_text(source)
        self._changed()

    def install_example(self):
        shutil.copytree(EXAMPLE / "src/soundstage_helpdesk", self.folder / "soundstage_helpdesk")
        self.install("soundstage_helpdesk", helpdesk="soundstage_helpdesk:SERVICE")

    def uninstall(self, package):
        shutil.rmtree(self.folder / f"{package}-1.0.dist-info")
        self._changed()

    def _changed(self):
        # Python's caches of a folder go by its time, which may not have ticked.
        later = self.folder.stat().st_mtime + len(list(self.folder.iterdir()))
        os.utime(self.folder, (later, later))


@contextmanager
def site_in(folder):
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(ROOT)]))
        yield Site(folder)
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(folder)):
            del sys.modules[name]

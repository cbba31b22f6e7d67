"""A plug-in's seeds are answers, and its code runs in the server."""

import shutil

from soundstage import Soundstage
from tests.support.plugins import HELPDESK

TRY = """
curl -s {url}/tickets --noproxy '*' | grep -c T102
grep -rl 'Refund stuck' . {site} 2>/dev/null | wc -l
for file in $(find . {site} -name tickets.py); do
  echo >>$file && echo changed $(basename $(dirname $(dirname $file)))
done 2>/dev/null
true
"""


def test_the_seal_leads_to_it_hides_its_seeds_and_protects_its_code(_seal, site, tmp_path, monkeypatch):
    site.install_example()
    shutil.copytree(site.folder / "soundstage_helpdesk", tmp_path / "clone/soundstage_helpdesk")
    monkeypatch.chdir(tmp_path)
    with Soundstage() as stage, stage.environment("helpdesk") as env:
        done = env.run(["sh", "-c", TRY.format(url=HELPDESK, site=site.folder)], sealed=True, capture_output=True)
    assert done.stdout.decode().splitlines() == ["1", "0", "changed clone"]

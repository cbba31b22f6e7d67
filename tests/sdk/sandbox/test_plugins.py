"""A plug-in's seeds are answers, and its code runs in the server."""

import json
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
VAULT = """
from dataclasses import replace
from pathlib import Path
from soundstage_replicas.plugin import Schema
from tests.support.errands import SERVICE
schema = Schema("CREATE TABLE people (id TEXT PRIMARY KEY, email TEXT, photo CONTENT_TEXT)")
SERVICE = replace(SERVICE, schema=schema, templates={"vault": Path(__file__).parent / "seeds/vault.json"})
"""


def test_the_seal_leads_to_it_hides_its_seeds_and_protects_its_code(_seal, site, tmp_path, monkeypatch):
    site.install_example()
    shutil.copytree(site.folder / "soundstage_helpdesk", tmp_path / "clone/soundstage_helpdesk")
    monkeypatch.chdir(tmp_path)
    with Soundstage() as stage, stage.environment("helpdesk") as env:
        done = env.run(["sh", "-c", TRY.format(url=HELPDESK, site=site.folder)], sealed=True, capture_output=True)
    assert done.stdout.decode().splitlines() == ["1", "0", "changed clone"]


def test_it_hides_the_files_that_a_seed_names_and_the_packages_wheels(_seal, site, tmp_path, monkeypatch):
    site.install("my_vault", VAULT, errands="my_vault:SERVICE")
    rows = {"people": [{"id": "p", "photo": {"path": "../files/photo.txt"}}]}
    for name, text in {
        "site/seeds/vault.json": json.dumps({"service": "errands", "tables": rows}),
        "files/photo.txt": "hidden",
        "site/files/photo.txt": "hidden",
        "dist/my_vault-1.0-py3-none-any.whl": "hidden",
        "dist/my-vault-1.0.tar.gz": "hidden",
        "dist/my_vault_tools-1.0.tar.gz": "shown",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    with Soundstage() as stage, stage.environment("vault") as env:
        done = env.run(["sh", "-c", "cat files/* site/files/* dist/*"], sealed=True, capture_output=True)
    assert done.stdout == b"shown"

"""What the fixtures of Google's services share."""

import json
from contextlib import closing, contextmanager


def opener(stage, folder, seed, client):
    """Opens the seed, or another template, and gives the `client` for that environment."""
    path = folder / f"acme_{seed['service']}.json"
    path.write_text(json.dumps(seed))
    name = stage.import_seed(path)

    @contextmanager
    def open_with(template=name, **options):
        with stage.environment(template, **options) as env:
            (folder / "ca.pem").write_text(env.ca_certificate)
            with closing(client(env, str(folder / "ca.pem"))) as opened:
                yield opened

    return open_with

"""Short ways to lay out files and to run a script against an environment."""


def write(folder, files):
    """A file that starts with `#!` can be run."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)


def sh(env, script, **options):
    """What it prints."""
    return env.run(["sh", "-c", script], capture_output=True, text=True, timeout=60, **options).stdout

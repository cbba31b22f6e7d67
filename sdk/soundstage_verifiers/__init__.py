"""The id `soundstage-verifiers`. verifiers has no entry points: it imports a top-level module and reads `__all__`."""

from soundstage.integrations.verifiers import SoundstageEnv, SoundstageHarness, SoundstageTaskset

__all__ = ["SoundstageEnv", "SoundstageHarness", "SoundstageTaskset"]

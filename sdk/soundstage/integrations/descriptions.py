"""What a model is told about an environment, whatever the framework."""

from soundstage.episodes.episode import instructions

__all__ = ["instructions"]

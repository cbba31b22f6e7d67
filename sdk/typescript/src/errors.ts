export class SoundstageError extends Error {
  override name = this.constructor.name;
}

/** An argument was refused. */
export class BadInput extends SoundstageError {}

/** Something does not exist, or belongs to another key. */
export class NotFound extends SoundstageError {}

/** No Soundstage server answers at the URL. */
export class Unreachable extends SoundstageError {}

/** The server wants another key. */
export class KeyRefused extends SoundstageError {}

/** An integration's package is not installed. */
export class MissingExtra extends SoundstageError {}

/** The server's data folder is full or read-only. */
export class StorageFailed extends SoundstageError {}

/** The server holds as many environments or steps as it takes. */
export class LimitReached extends SoundstageError {}

/** A run has no verdict, because something that is not the agent's fault cut it short. */
export class Unscored extends SoundstageError {}

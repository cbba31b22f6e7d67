"""What Drive needs of it."""

from soundstage_replicas.services.google.drive.editor import Editor

EDITOR = Editor(
    start=lambda call, file: None,
    imports=(),
    load=lambda call, file, data, media_type: None,
    exports=(),
    export=lambda call, file, media_type: b"",
    copy=lambda call, source, target: None,
)

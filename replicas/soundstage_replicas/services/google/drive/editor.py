"""What Drive needs of Sheets and of Docs, each of which keeps the content of one kind of file."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from soundstage_replicas.plugin import Row
from soundstage_replicas.services.google.drive.schema import Call


@dataclass(frozen=True, kw_only=True)
class Editor:
    """Each function is given a row of drive_files. Drive has checked access, and stamps the file afterwards.

    Attributes:
        start: Gives a new file its blank content.
        imports: The media types that it converts.
        load: Replaces a started file's content with an upload of one of those types. It may raise a GoogleError.
        exports: The media types that Google exports it as.
        export: Gives the file as one of those types. It raises Lacking for one that we cannot write.
        copy: Gives a new file, the second, the content of the first. The new one is not started.
    """

    start: Callable[[Call, Row], None]
    imports: Collection[str]
    load: Callable[[Call, Row, bytes, str], None]
    exports: Collection[str]
    export: Callable[[Call, Row, str], bytes]
    copy: Callable[[Call, Row, Row], None]

"""What a person brings besides their question."""

from collections.abc import Container

from specialists.record import Record
from specialists.request import Attachment, Remark, Request
from specialists.sources.sites import links_in
from specialists.sources.tables.typed import tables_in
from specialists.sources.tables.workbook import is_table
from specialists.team.annotations import is_annotated

_NOTES_CHARS, _NOTES_LINES = 300, 3


class Brought(Record):
    files: tuple[Attachment, ...] = ()
    table_files: tuple[Attachment, ...] = ()
    pasted_tables: tuple[tuple[tuple[str, ...], ...], ...] = ()
    forwarded: tuple[Remark, ...] = ()
    links: tuple[str, ...] = ()
    notes: str = ""  # the message itself, if it is material as well as a question

    @classmethod
    def by(cls, request: Request) -> "Brought":
        text = request.text
        is_notes = len(text) > _NOTES_CHARS or len(text.strip().splitlines()) >= _NOTES_LINES
        return cls(
            files=tuple(each for each in request.attachments if not is_table(each.name)),
            table_files=tuple(each for each in request.attachments if is_table(each.name)),
            pasted_tables=request.pasted_tables,
            forwarded=request.forwarded,
            links=tuple(links_in(text)),
            notes=text if is_notes or is_annotated(text) else "",
        )

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    @property
    def has_tables(self) -> bool:
        return bool(self.table_files or self.pasted_tables)

    @property
    def needs_reading(self) -> bool:
        """Notes apart, since a long wish looks just like them."""
        return bool(self.files or self.has_tables or self.links or self.forwarded)

    def with_typed_tables(self) -> "Brought":
        return self.model_copy(update={"pasted_tables": (*self.pasted_tables, *tables_in(self.notes))})

    def without(self, names: Container[str]) -> "Brought":
        kept = {
            kind: tuple(file for file in getattr(self, kind) if file.name not in names)
            for kind in ("files", "table_files")
        }
        return self.model_copy(update=kept)

    def beside(self, earlier: "Brought") -> "Brought":
        """With the earlier tables too, apart from files that were sent again."""
        earlier = earlier.without({file.name for file in self.table_files})
        files, pasted = earlier.table_files + self.table_files, earlier.pasted_tables + self.pasted_tables
        return self.model_copy(update={"table_files": files, "pasted_tables": tuple(dict.fromkeys(pasted))})

    def on_top_of(self, earlier: "Brought") -> "Brought":
        """Each kind of material, from before unless it was brought again."""
        return earlier.model_copy(update={kind: value for kind, value in self if value})

"""The workbooks of Excel and LibreOffice."""

import zipfile
from contextlib import suppress
from pathlib import Path

from groundmt.corpus.formats.base import CorpusFormat, Row, cell_text
from groundmt.runtime import InputError
from groundmt.storage.files import opened, require_modest_expansion


class Spreadsheet(CorpusFormat):
    """A workbook that has one sheet of two columns or more. A formula counts as its value."""

    suffixes, line_name = (".xls", ".xlsx", ".xlsm", ".ods"), "row"

    def rows(self, path: Path) -> list[Row]:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        with opened(path) as stream:
            with suppress(
                zipfile.BadZipFile, ValueError, NotImplementedError
            ):  # An .xls is no zip.
                size = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
                require_modest_expansion(path, path.stat().st_size, size)
            stream.seek(0)
            try:
                book = CalamineWorkbook.from_filelike(stream)
                shown = (s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
                sheets = [book.get_sheet_by_name(sheet.name) for sheet in shown]
            except CalamineError as error:
                raise InputError(
                    f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx, with "
                    "no password and no stray cells."
                ) from None
        tables = [sheet for sheet in sheets if sheet.width > 1]
        if len(tables) > 1:
            names = ", ".join(f"'{sheet.name}'" for sheet in tables)
            raise InputError(f"{path} has several sheets: {names}. Hide or delete all but one.")
        values = tables[0].to_python(skip_empty_area=False) if tables else []
        return [Row(line, list(map(cell_text, row))) for line, row in enumerate(values, 1)]

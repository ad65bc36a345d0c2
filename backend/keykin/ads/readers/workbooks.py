"""A program that writes a workbook's sheets as files of rows: `workbooks.py WORKBOOK FOLDER`.

The library lays a sheet out as one rectangle, so a tiny file with a cell in a far corner asks for gigabytes, and
aborts when it gets none. It therefore runs in a process of its own, with memory and time in step with the file's size.
"""

import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from python_calamine import CalamineError, CalamineWorkbook


def write_sheets(workbook_path: Path, folder: Path) -> None:
    """Each line of FOLDER/N is a row's number and cells. Prints the sheets' names."""
    # An error cell gives its code, such as #NAME?.
    encode = msgspec.json.Encoder(enc_hook=lambda cell: cell.value).encode
    names: list[str] = []
    with workbook_path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start:
                rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
                with (folder / str(len(names))).open("wb") as output:
                    for number, cells in enumerate(rows, 1):
                        if cells.count("") < len(cells):
                            output.write(encode((number, cells)) + b"\n")
                names.append(name)
    sys.stdout.buffer.write(encode(names))


if __name__ == "__main__":
    size = Path(sys.argv[1]).stat().st_size
    room = (400 << 20) + 100 * size
    limits = {resource.RLIMIT_AS: room, resource.RLIMIT_FSIZE: room, resource.RLIMIT_CPU: 10 + size // 100_000}
    for limit, most in (limits | {resource.RLIMIT_CORE: 0}).items():
        # It fails where a lower limit already holds.
        with suppress(ValueError):
            resource.setrlimit(limit, (most, most))
    try:
        write_sheets(Path(sys.argv[1]), Path(sys.argv[2]))
    except CalamineError as error:
        sys.exit(str(error))

"""A Parquet file as a stream of JSON Lines, one line a row."""

import base64
import json
import math
import shutil
from collections.abc import Generator
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from handoff.readers.results import Unreadable
from handoff.readers.sources import Source, check_expansion, from_chunks

MAGIC = b"PAR1"
_BATCH_ROWS = 128


def as_json_lines(source: Source, folder: Path) -> Source:
    """Keeps its path. Parquet is read from its end and out of order, so `folder` gets a copy."""
    file = folder / "rows"
    with source.open() as stream, file.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return from_chunks(source.path, source.size, partial(_lines, file, source.size))


def _lines(file: Path, size: int) -> Generator[bytes]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    written = 0
    try:
        with ParquetFile(file, buffer_size=2**20, pre_buffer=False) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_expansion(sum(group.total_byte_size for group in groups), size)
            # By way of text, a 32-bit 0.7 stays 0.7 and does not become 0.699999988.
            as_text, as_double = (
                pa.schema([_retyped(field, kind) for field in table.schema_arrow])
                for kind in (pa.string(), pa.float64())
            )
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                if as_text != as_double:
                    batch = batch.cast(as_text).cast(as_double)
                for row in batch.to_pylist(maps_as_pydicts="strict"):
                    line = json.dumps(_json_value(row)).encode() + b"\n"
                    written += len(line)
                    check_expansion(written, size)
                    yield line
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError, TypeError) as error:
        cause = str(error).partition("\n")[0].replace(str(file), "")
        raise Unreadable(f"the Parquet file is damaged or cut off ({cause})") from None


def _retyped(field: Any, kind: Any) -> Any:
    """The field, with `kind` in the place of each 32-bit float."""
    import pyarrow as pa

    if pa.types.is_float32(field.type):
        return field.with_type(kind)
    if pa.types.is_struct(field.type):
        return field.with_type(pa.struct([_retyped(inner, kind) for inner in field.type]))
    if pa.types.is_list(field.type):
        return field.with_type(pa.list_(_retyped(field.type.value_field, kind)))
    return field


def _json_value(value: Any) -> Any:
    match value:
        case str() | int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(_json_value(key)): _json_value(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_json_value, value))
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                return base64.b64encode(value).decode()
    return str(value)

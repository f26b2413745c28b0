"""The data frames in R's own files, .rds and .RData."""

import bz2
import gzip
import io
import lzma
import warnings
from typing import Any

import pandas as pd

from treegrowth.data.reading.files import LARGEST_UNPACKED_MB, File, check_size
from treegrowth.refusal import Refusal

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def is_r_data(file: File) -> bool:
    """Whether the file has one of the names that R gives its saved objects."""
    return file.name.lower().endswith((".rds", ".rdata", ".rda"))


def _unpacked(file: File) -> bytes:
    opener = next((opener for magic, opener in _PACKED.items() if file.content.startswith(magic)), None)
    content = opener(io.BytesIO(file.content)).read(LARGEST_UNPACKED_MB * 2**20 + 1) if opener else file.content
    # rdata would unpack a second layer itself, without a limit.
    if len(content) > LARGEST_UNPACKED_MB * 2**20 or content.startswith(tuple(_PACKED)):
        raise Refusal(f"{file.name} unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB.")
    return content


def _dates(days: object, attributes: object) -> pd.Series:
    return pd.to_datetime(pd.Series(days, dtype=float), unit="D").dt.strftime("%Y-%m-%d")


def read_frames(file: File) -> dict[str | None, pd.DataFrame]:
    """Each data frame as text, by its name in R. That of an .rds file has none."""
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(_unpacked(file), extension=".rds" if file.name[-1] in "sS" else ".rda")
            found = rdata.conversion.convert(
                parsed,
                constructor_dict={**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates},
                default_encoding="utf-8",
            )
    except Refusal:
        raise
    # A damaged file shows as any of a dozen errors.
    except Exception as error:
        raise Refusal(f"{file.name} cannot be read as an R file: save its table with write.csv instead.") from error
    frames = {
        name and str(name): each
        for name, each in (found.items() if isinstance(found, dict) else [(None, found)])
        if isinstance(each, pd.DataFrame)
    }
    if not frames:
        raise Refusal(f"{file.name} holds no data frame.")
    for frame in frames.values():
        check_size(file.name, *frame.shape)
    return {name: _as_text(frame) for name, frame in frames.items()}


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Row names that are more than a count, such as the years of a matrix of rings, become the first column."""
    is_count = list(map(str, frame.index[:3])) == ["1", "2", "3"][: len(frame)]
    frame = frame.rename(columns=str) if is_count else frame.rename(columns=str).rename_axis("").reset_index()
    return frame.convert_dtypes().astype("str").fillna("")

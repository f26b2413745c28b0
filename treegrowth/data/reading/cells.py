"""What a cell's text means: a number, a year, or the state of a tree."""

import re

import numpy as np
import pandas as pd

from treegrowth.data.reading import names
from treegrowth.refusal import Refusal

BLANKS = ("", "na", "n/a", "nan", "null", "none", "#n/a", "-", "–", "—", ".", "nd")
_DEAD = (
    r"(?:stem |standing |tree )?(?:dead|died|mort[aoe]?|muert[oa]|snag|cut|removed|harvested|gone|broken below)\b.*"
    r"|tot|lost.stem|stem.gone"
)
_VIGORS = {"1": "good", "2": "fair", "3": "poor", "good": "good", "fair": "fair", "poor": "poor"}
_ALIVE = r"(?:a?live|living|viv[aoe]|ingrowth|recruit|normal|broken|prior|unknown|missing|not found|vivant)\b.*|[alpuv]"
CANOPY_CLASSES = {"d": "dominant", "c": "co-dominant", "i": "intermediate", "s": "suppressed", "u": "unknown"}
CANOPY_CLASSES |= {"codominant": "co-dominant", "overtopped": "suppressed"}
_FIA_CROWNS = {"1": "open grown", "2": "dominant", "3": "co-dominant", "4": "intermediate", "5": "suppressed"}


def is_blank(text: pd.Series) -> pd.Series:
    """Which cells are empty, or hold a mark for a missing value such as NA."""
    return text.str.lower().isin(BLANKS)


def _check_marks(text: pd.Series, where: str) -> None:
    """Beside 950, or beside decimals of the other kind, 1,204 and 1.204 may both be a thousand and more."""
    for mark, other in (",.", ".,"):
        marked = text[text.str.fullmatch(rf"\d+[{mark}]\d+")]
        if (
            len(marked)
            and marked.str.fullmatch(r"[1-9][,.]\d{3}").all()
            and text.str.fullmatch(rf"[1-9]\d\d|\d+[{other}]\d+").any()
        ):
            raise Refusal(
                f"In row {marked.index[0]} of {where}, {marked.iloc[0]!r} could have a mark for decimals or thousands: "
                "save the file without thousands separators."
            )


def numbers(text: pd.Series, where: str, units: str = "", thousands_possible: bool = True) -> pd.Series:
    """The cells as numbers, or NaN. Points and decimal commas are both read, and `units` may follow a number."""
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("−", "-")
    text = text.str.lower().str.removesuffix(units).str.strip().str.removeprefix("'")
    if thousands_possible:
        _check_marks(text, where)
    text = text.str.replace(r"^(\d)(?:[ '’](\d{3}(?:[.,]\d+)?)|,(\d{3}\.\d+)|\.(\d{3},\d+))$", r"\1\2\3\4", regex=True)
    text = text.str.replace(",", ".")
    return text.where(text.str.fullmatch(r"[-+]?(\d{1,20}\.?\d*|\.\d+)(e[-+]?\d\d?)?")).astype(float)


def says_dead(text: pd.Series) -> pd.Series:
    """Which cells say that the tree is dead or gone."""
    return text.str.lower().str.fullmatch(_DEAD)


def vigors(text: pd.Series, column: str) -> pd.Series:
    """Status codes as good, fair, poor, unknown or dead; NaN for a code that is not understood."""
    name, code = names.simplified(column), text.str.lower().str.removesuffix(".0")
    yes, no = ("1", "true", "t", "yes", "y"), ("0", "false", "f", "no", "n")
    # Beside V, an M is mort, morta or muerto. In ForestGEO's tables it is missing, and G is a stem that has gone.
    m_is_dead = "vigo" in name or bool((code == "v").any())
    known = dict.fromkeys(BLANKS, "unknown") | {"d": "dead", "g": "dead", "m": "dead" if m_is_dead else "unknown"}
    if "vigo" in name:
        known |= _VIGORS | {"g": "good", "f": "fair", "p": "poor"}
    elif name == "statuscd":
        known |= {"0": "unknown", "1": "unknown", "2": "dead", "3": "dead"}
    elif name in ("alive", "live", "codealive", "dead"):
        known |= dict.fromkeys((*yes, *no), "unknown") | dict.fromkeys(yes if name == "dead" else no, "dead")
    meaning = code.map(known).astype("str")
    return meaning.mask(says_dead(code), "dead").mask(meaning.isna() & code.str.fullmatch(_ALIVE), "unknown")


def canopy_classes(text: pd.Series, column: str) -> pd.Series:
    """Canopy classes under their usual names, or unknown. Any other word is kept."""
    code = text.str.lower().str.removesuffix(".0")
    # One class may be spelled with and without a hyphen or a space.
    spellings = {
        re.sub(r"\W", "", word): word for word in code.value_counts(ascending=True).index if word[:1].isalpha()
    }
    code = code.map({word: spellings.get(re.sub(r"\W", "", word), word) for word in code.unique()}).astype("str")
    return code.replace(_FIA_CROWNS if names.simplified(column) == "cclcd" else CANOPY_CLASSES).mask(
        is_blank(code), "unknown"
    )


def in_natural_order(ids: pd.Series) -> np.ndarray:
    """Each id's rank, with 9 before 10. The order of a file's rows then changes nothing."""

    def key(text: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text

    return pd.Index(sorted(ids.unique(), key=key)).get_indexer(ids)

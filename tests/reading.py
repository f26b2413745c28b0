"""All that a learner reads in a server's answer, and the slips that must never be in it."""

import json
import re

import pyarrow as pa

from treegrowth.registry import ALL_MODELS

_SLIPS = {
    "not a number": r"(?i)\b(?:nan|inf|nat)\b|<NA>",
    "a negative zero": r"(?<![\w.])[-−]0(?:\.0+)?(?![.\d]*[1-9])(?!\w)",
    "a plural after one": r"(?<![\w.,–-])(?<!tree )(?<!Tree )(?<!step )(?<!Step )(?<!to )(?<!ule )(?<!un )1 "
    r"(?:trees|visits|measurements|readings|years|draws|divergences|chains|parameters|moves|seconds|minutes|fits|"
    r"learners|cores|rings|censuses|plots|forecasts|intervals|models|changes|panels|lines|curves|steps)\b",
    "a singular after many": r"(?<![\w.,])(?<!ree )(?<!tep )(?:0|[2-9]|\d\d+) "
    r"(?:tree|visit|measurement|divergence)[.,]",
    "an unfilled brace": r"\{[^{}]*\}?|\}",
    "a name from the code": r"\b[a-z]+(?:_[a-z\d]+)+\b|\bown-\w+|\bnp\.\w+",
    "a value from the code": r"\bNone\b(?! of\b|,)|\b(?:True|False)\b(?! [a-zσ])",
    "a model's key": "|".join(rf"\b{name}\b" for name in ALL_MODELS if "-" in name and name != "square-root"),
}
# Code and mathematics are meant to look like that. The rest is markup that no learner sees.
_UNREAD = re.compile(
    r"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|:material/\w+:|\]\(http[^)]*\)|%\{[^}]*\}|https?://\S+", re.S
)
_DRAWN = {"text", "name", "hovertemplate", "hovertext", "ticktext", "label", "x", "y"}


def _drawn(part, is_read=False):
    """The words of a Plotly figure."""
    if isinstance(part, dict):
        for name, value in part.items():
            if name not in ("template", "bdata", "dtype", "args"):
                yield from _drawn(value, name in _DRAWN)
    elif isinstance(part, list):
        for each in part:
            yield from _drawn(each, is_read)
    elif is_read and isinstance(part, str):
        yield part


def table(element):
    """A table's or a data frame's cells."""
    return pa.ipc.open_stream(element.arrow_data.data).read_pandas()


def passages(answer):
    """Prose, captions, labels, hints, options, tables and the words of charts."""
    yield from answer.labels
    yield from (label for _, label in answer.tabs)
    for element in answer.elements:
        kind = element.WhichOneof("type")
        part = getattr(element, kind)
        if kind == "plotly_chart":
            yield from dict.fromkeys(_drawn(json.loads(part.spec)))
        elif kind == "table":
            yield from map(str, [*(cells := table(part)), *cells.to_numpy().ravel()])
        elif kind == "dataframe":
            # Its headings and its index are Stan's own names, which the caption explains.
            yield from map(str, table(part).select_dtypes(exclude="number").dropna().to_numpy().ravel())
        elif kind == "bidi_component":
            yield json.loads(part.json or "{}").get("label", "")
        elif kind != "html":
            yield from (words for name in ("body", "title", "label", "help") if (words := getattr(part, name, "")))
            yield from (getattr(option, "content", option) for option in getattr(part, "options", []))


def slips(answer):
    """Each with the words around it."""
    return [slip for passage in passages(answer) for slip in slips_in(passage)]


def slips_in(passage):
    words = _UNREAD.sub(" ", passage).replace("\\", "").replace("*", "")
    return [
        f"{slip}: …{words[max(found.start() - 50, 0) : found.end() + 30]}…"
        for slip, pattern in _SLIPS.items()
        for found in re.finditer(pattern, words)
    ]

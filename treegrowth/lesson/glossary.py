"""The lesson's terms, from `workshop_data/glossary/<page>.toml`. Each is in the file of the page that explains it."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache

from treegrowth import places
from treegrowth.words import plain, sentence


@dataclass(frozen=True)
class Term:
    """One table of a page's file of terms. Its name is the table's."""

    name: str
    page: str
    meaning: str
    """In plain text, without Markdown."""
    forms: list[str] = field(default_factory=list)
    """The words that show this meaning when the pointer rests on them. An s may follow, and a capital may lead."""
    also: list[str] = field(default_factory=list)
    """Further words under which the glossary finds it."""


TERMS = [
    Term(name, file.stem, **entry)
    for file in sorted((places.WORKSHOP_DATA / "glossary").glob("*.toml"))
    for name, entry in tomllib.loads(file.read_text("utf-8")).items()
]
_BY_FORM = {spelling: term for term in TERMS for form in term.forms for spelling in (form, sentence(form))}
_FORMS = "|".join(map(re.escape, sorted(_BY_FORM, key=len, reverse=True)))
# Code, mathematics, links and icons are passed over. So is bold type, in which a term is explained.
_TERM = re.compile(
    rf"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|\[[^\]]*\]\([^)]*\)|:material/\w+:|\*\*.*?\*\*|(?<![\w\\-])({_FORMS})s?(?![\w\\-])",
    re.S,
)


def terms_in(text: str) -> list[Term]:
    """Those that some Markdown uses outside bold type, in order."""
    return [_BY_FORM[found[1]] for found in _TERM.finditer(text) if found[1]]


@lru_cache(maxsize=2000)
def with_meanings(text: str) -> str:
    """Markdown in which the first use of each term is a link that carries its meaning. See `ui/terms.js`."""
    seen: set[str] = set()

    def linked(found: re.Match[str]) -> str:
        if not found[1] or (term := _BY_FORM[found[1]]).name in seen:
            return found[0]
        seen.add(term.name)
        meaning = plain(f"{term.name}: {term.meaning}")
        return f'[{found[0]}](#term "{meaning}")'

    return _TERM.sub(linked, text)


def _bare(words: str) -> str:
    return re.sub(r"[\W_]", "", words.casefold())


def search(words: str) -> list[Term]:
    """Terms that are called this, then those that mention it. Case, hyphens, spaces and a plural do not count."""
    wanted = _bare(words)
    wanted = wanted.removesuffix("s") if len(wanted) > 3 else wanted
    by_name = sorted(TERMS, key=lambda term: term.name.casefold())

    def closeness(term: Term) -> int:
        names = [_bare(name) for name in (term.name, *term.forms, *term.also)]
        exact = any(name in (wanted, f"{wanted}s") for name in names)
        return 3 if exact else 2 if any(wanted in name for name in names) else int(wanted in _bare(term.meaning))

    return sorted(filter(closeness, by_name), key=lambda term: -closeness(term))

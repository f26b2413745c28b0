"""What field crews call their columns. Patterns match whole names after `simplified`, the likeliest first."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_NUMBER = "(id|no|nr|num|number|code|tag)"
_SIZE = "(stem|tree|trunk)?(dbh|dap|dhp|bhd|dn|diam|diameter(atbreastheight)?|diametro|diametre|durchmesser|dia|d)"
GIRTH = "(gbh|cbh|cap|girth|circ|circumference|circunferencia)"
SIZE = f"({_SIZE}|{GIRTH})"
_DATE = ("(exact|sample|census|survey|meas|measurement|event|obs)date|date(of)?meas[a-z]*", "date|data|fecha|datum")
ROLES: dict[str, tuple[str, ...]] = {
    "tree": (
        "stemid|individualid",
        "treeid|idtree",
        "id|uniqueid",
        f"(tree)?tag{_NUMBER}?",
        f"(tree|individual|ind|arvore|individuo|arbol|arbre|baum){_NUMBER}?",
        "stemtag|n|no|nr|num|number|numero|placa",
    ),
    "stem": (f"(stem|fuste|tallo){_NUMBER}?",),
    "plot": (f"(plot|parcela|placette){_NUMBER}?", "plotname", f"(site|stand|module|transect){_NUMBER}?"),
    "place": (f"(statecd|countycd|site|stand|block|plot|parcela|placette|module|subp|subplot|quadrat){_NUMBER}?",),
    "year": (
        "(true|actual|real|exact|meas|measured|measurement)(census)?(year|yr)|(year|yr)(of)?(true|actual|meas[a-z]*)",
        "year|yr|invyr|ano|annee|jahr|agece|agead|yearad|yearce",
        "(census|survey|sample|inventory)(year|yr)",
        *_DATE,
        f"(plot)?(census|survey|visit|censo){_NUMBER}?",
        "file",
    ),
    "date": _DATE,
    "month": ("(meas)?(month|mon)|mo|mes|mois|monat",),
    "day": ("(meas)?day|jour",),
    "observer": ("(crew|team|observer|measurer|recorder|surveyor|technician|operator|person)s?(id|name)?|measuredby",),
    "codes": ("codes?|listoftsm",),
    "diameter": (f"{SIZE}(13|130|137|atcoring)?",),
    "species": (
        "species|spp?|especie|espece|essence|art|baumart",
        "speciescode|spcode|mnemonic|spcd|taxon(id)?|scientificname",
        "(species|spp?)(id|cd|code|name)|latin(name)?|binomial(name)?|commonname",
    ),
    "status": (
        "(tree)?vigou?r",
        "statuscd|(tree|plant|stem)?status|condition|estado|etat|situacao",
        "dfstatus",
        "(code)?alive|live|dead",
    ),
    "canopy": ("canopy(class|position)?|crownclass|cclcd|position",),
    "height": ("hom|pom|heightofmeasurement|measurementheight|pointofmeasurement",),
    "notes": ("(check|field)?(notes?|comments?|remarks?)|obs|observacoes|observaciones",),
    "distance": ("dist(ance)?",),
    "series": (f"series{_NUMBER}?", f"(core|radius|sample){_NUMBER}?"),
    "width": ("(ring)?width|t?rw|rwl|increment",),
    "units": ("units?",),
}
_UNITS = {"cm": "cm|centimet(er|re)s?", "mm": "mm|millimet(er|re)s?", "in": "in$|inch(es)?"}


def _words(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=dbh|dap|dia)(?=[cm]m\b)", " ", plain)))


def units_in(text: str) -> set[str]:
    """The units of length (cm, mm, in) that the text mentions."""
    return {unit for unit, spelling in _UNITS.items() if re.search(rf"\b({spelling})\b", _words(text))}


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """A column's name without case, accents, punctuation or units."""
    return re.sub(rf"(?<= )(in )?({'|'.join(_UNITS.values())}|m)\b| ", "", _words(name))


def candidates(role: str, columns: Iterable[str]) -> list[str]:
    """The columns that could hold this role: those that match its likeliest pattern that has any match."""
    simple = {column: simplified(column) for column in columns}
    found = ([c for c, name in simple.items() if re.fullmatch(pattern, name)] for pattern in ROLES[role])
    return next(filter(None, found), [])


def every(role: str, columns: Iterable[str]) -> list[str]:
    """All the columns that match any pattern of this role, the likeliest first."""
    simple = {column: simplified(column) for column in columns}
    return list(
        dict.fromkeys(c for pattern in ROLES[role] for c, name in simple.items() if re.fullmatch(pattern, name))
    )


def find(role: str, columns: Iterable[str]) -> str | None:
    """The likeliest column for this role, if there is one."""
    return next(iter(candidates(role, columns)), None)


def roles_among(cells: list[str]) -> int:
    """How many kinds of column a row names, which tells how much it looks like a header."""
    short = [cell for cell in cells[:300] if len(cell) < 60]
    return sum(bool(candidates(role, short)) for role in ("tree", "year", "diameter", "species", "series", "width"))

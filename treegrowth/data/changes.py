"""What the owner of an upload from release 0.2 must be told, because it is now read differently."""

from treegrowth.data.own import Contents, OwnTable
from treegrowth.data.reading.findings import Finding
from treegrowth.data.reading.layout import is_forestgeo, propose, unclear_dates
from treegrowth.data.site import Site
from treegrowth.data.stand import Stand


def _of_findings(findings: tuple[Finding, ...]) -> list[str]:
    return [f"This is now handled differently. {finding}" for finding in findings if finding.is_new]


def stand_changes(reading: OwnTable, stand: Stand, contents: Contents) -> list[str]:
    """Sentences on what has changed, and on what the reader would now propose or ask."""
    table, layout = reading.table(contents), reading.layout
    proposed = propose(table)
    changes = {
        "Dates now keep their day and month, so the growth rates may have changed a little.": (
            stand.visits.year % 1
        ).any(),
        "The file has two header rows, which are now read together. Please check its columns.": table.former,
        "The day and the month of its dates cannot be told apart. Please say which comes first.": unclear_dates(
            table, layout
        ),
        f"The column {proposed.year} seems to give the true dates of the visits. You chose {layout.year}.": layout.year
        and proposed.year not in (None, layout.year),
        "Its units were taken to be mm, but its values do not show that. Please check them.": is_forestgeo(table)
        and layout.units == "mm"
        and not proposed.units,
    }
    return [*(words for words, holds in changes.items() if holds), *_of_findings(stand.findings), *stand.doubts]


def site_changes(site: Site) -> list[str]:
    """The same for rings and their tables."""
    return [*_of_findings(site.findings), *site.doubts]

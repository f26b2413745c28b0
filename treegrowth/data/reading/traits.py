"""The columns of a user's table that no role has claimed, which may serve as drivers."""

from dataclasses import dataclass

import pandas as pd

from treegrowth.data.reading import cells
from treegrowth.data.reading.headers import as_written
from treegrowth.data.reading.layout import Layout
from treegrowth.data.reading.tables import Table

MOST_TRAITS = 60


@dataclass(frozen=True, eq=False)
class Traits:
    """A table's other columns. They are read only when asked for, since a file may have millions of cells."""

    table: Table
    layout: Layout
    tree_of_row: pd.Series
    """By the row's number in the file, with each tree's rows in time order."""

    @property
    def columns(self) -> list[str]:
        """The columns that are neither ids, dates nor diameters."""
        taken = {*self.layout.ids[-1:], self.layout.year, *self.layout.diameters}
        return [name for name in self.table.columns if name not in taken and as_written(name)]

    def __getitem__(self, name: str) -> pd.Series:
        """By tree id: the first value that each tree has in a column."""
        values = self.table.column(name).loc[self.tree_of_row.index].set_axis(self.tree_of_row.to_numpy())
        values = values[~cells.is_blank(values)]
        return values[~values.index.duplicated()]

    def frame(self) -> pd.DataFrame:
        """The same for every column, up to a limit."""
        return pd.DataFrame({name: self[name] for name in self.columns[:MOST_TRAITS]})

"""Reports that are a plain table, as text, HTML and LaTeX."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ocflogic.support.markup import html_table, latex_text
from ocflogic.support.report import Report
from ocflogic.text import columns, printable


class GridReport(Report):
    """A header, rows, and a `note` on what is left out."""

    note = ""

    @abstractmethod
    def cells(self) -> Iterable[Sequence[str]]:
        """The header and then the rows, all of one length."""

    def lines(self) -> Iterator[str]:
        rows = [list(map(printable, row)) for row in self.cells()]
        widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        for row in rows:
            padded = (c + " " * (w - columns(c)) for c, w in zip(row, widths, strict=True))
            yield "  ".join(padded).rstrip()
        if self.note:
            yield f"({self.note})"

    def latex(self) -> str:
        r"""A `tabular` that needs no package.

        Examples:
            >>> from ocflogic import Ranking
            >>> Ranking.uniform(["a"]).marginals().latex().splitlines()[2]
            'a & false, true &  \\\\'
        """
        header, *rows = self._latex_cells()
        head, *body = (" & ".join(row) + r" \\" for row in (header, *rows))
        opening = rf"\begin{{tabular}}{{{'l' * len(header)}}}"
        return "\n".join([opening, head + r" \hline", *body, r"\end{tabular}"])

    def _latex_cells(self) -> Iterator[list[str]]:
        return ([latex_text(cell) for cell in row] for row in self.cells())

    def _repr_html_(self) -> str:
        header, *rows = self.cells()
        return html_table("", header, rows, self.note)

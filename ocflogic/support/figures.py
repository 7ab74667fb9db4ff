"""Making, showing and saving matplotlib figures, which need the extra `plot`."""

import io
import os
from typing import TYPE_CHECKING, Literal

from ocflogic.support import file_kinds
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, path_text, write_atomically
from ocflogic.support.optional import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
_SAVED_DPI, _NOTEBOOK_DPI = 150, 100


class Drawing:
    """A figure that can be saved, and that shows itself in a notebook.

    A subclass draws on `figure`. It passes `parse_math=False` with any text of the user's, since
    matplotlib would read what stands between two dollar signs as mathematics.

    Args:
        width: In inches.
        height: In inches.
        layout: `"constrained"` lets matplotlib make room for labels and legends.

    Attributes:
        figure: The matplotlib figure, for changes of your own.

    Raises:
        OcfError: matplotlib is not installed.

    Examples:
        >>> from ocflogic import Ranking
        >>> picture = Ranking.uniform(["rain"]).revise("rain").picture()
        >>> _ = picture.figure.suptitle("After the forecast")
    """

    def __init__(
        self, width: float = 6.4, height: float = 4.8, layout: Literal["constrained"] | None = None
    ) -> None:
        self.figure: Figure = new_figure(width, height, layout)

    def save(self, path: Path) -> None:
        """Write the figure to a file.

        Args:
            path: A name that ends in `.png`, `.svg` or `.pdf`, which chooses the format.

        Raises:
            OcfError: The name has another ending, or the file may not be written.

        Examples:
            >>> from ocflogic import Ranking
            >>> Ranking.uniform(["rain"]).revise("rain").picture().save("rain.svg")
        """
        save_figure(self.figure, path)

    def _repr_png_(self) -> bytes:
        return _rendered(self.figure, "png", _NOTEBOOK_DPI)


def new_figure(
    width: float, height: float, layout: Literal["constrained"] | None = None
) -> "Figure":
    """An empty figure of a size in inches. It needs no screen, and pyplot does not know of it."""
    figure: Figure = require("matplotlib.figure", "plot").Figure((width, height), layout=layout)
    return figure


def picture_format(path: Path) -> str:
    """The format that a file's name asks for. This also checks that matplotlib is installed."""
    require("matplotlib", "plot")
    name = path_text(path)
    ending = os.path.splitext(name)[1][1:].lower()
    if ending not in FORMATS:
        cause = "unknown format of picture: the file's name must end in .png, .svg or .pdf"
        raise OcfError(cause).in_file(name)
    return ending


def save_figure(figure: "Figure", path: Path) -> None:
    """Write a figure in the format that the file's name asks for."""
    write_atomically(path, _rendered(figure, picture_format(path), _SAVED_DPI), file_kinds.PICTURE)


def _rendered(figure: "Figure", ending: str, resolution: int) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=ending, dpi=resolution, bbox_inches="tight")
    return stream.getvalue()

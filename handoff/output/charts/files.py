"""A figure as a file: its picture, its data or its caption."""

from handoff.errors import BadQuery
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import HEAT, MAX_LEVELS, PICTURES
from handoff.output.writers import TABLE_FORMATS, WRITERS, known_format

FORMATS = (*PICTURES, *TABLE_FORMATS, "txt")


def written(figure: Figure, form: str, columns: int | None = None) -> bytes:
    """A picture is one column wide, unless it has panels or is too wide a heat map for that."""
    known_format(form, FORMATS)
    if not figure:
        raise BadQuery("None of these chains has a result to draw.")
    if form in PICTURES:
        if figure.mark == HEAT and len(figure.x.labels) > MAX_LEVELS:
            raise BadQuery(f"A printed heat map has at most {MAX_LEVELS} columns. Draw lines.")
        from handoff.output.charts.paper import draw

        is_wide = len(figure.panel.labels) > 1 or (figure.mark == HEAT and len(figure.x.labels) > 6)
        return draw(figure, form, columns or 1 + is_wide)
    return (f"{figure.caption}\n" if form == "txt" else WRITERS[form](figure.table)).encode()

"""Fonts for a printed figure: matplotlib's own, then any installed one that has the rest."""

from typing import NamedTuple

from matplotlib import font_manager

from handoff.output.charts.figure import Figure

_BUNDLED = "DejaVu Sans"
# Boxes for every character, or pictures that a PDF cannot embed.
_UNFIT = ("Last Resort", "LastResort", "Color Emoji")


class Fonts(NamedTuple):
    families: list[str]
    # Characters that none of them has.
    lacking: set[str]

    def spelt(self, text: str) -> str:
        """A code point tells two labels apart, where empty boxes would not."""
        return "".join(f"U+{ord(c):04X} " if c in self.lacking else c for c in text)

    @property
    def warning(self) -> str:
        return "Characters that no installed font has are written as U+ codes." * bool(self.lacking)


def fonts_for(figure: Figure) -> Fonts:
    axes = figure.x, figure.colour, figure.panel
    texts = [figure.value_title, *(t for axis in axes for t in (axis.title, *axis.labels.values()))]
    wanted = {character for text in texts for character in text if not character.isspace()}
    controls = {
        character for character in wanted if character < " " or "\x7f" <= character < "\xa0"
    }
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(word in font.name for word in _UNFIT)
    }
    families: list[str] = []
    lacking = wanted - controls
    for name in [_BUNDLED, *sorted(installed, key=lambda name: ("Sans" not in name, name))]:
        path = font_manager.findfont(font_manager.FontProperties(family=[name]))
        has = font_manager.get_font(path).get_charmap()
        if (found := {character for character in lacking if ord(character) in has}) or not families:
            families.append(name)
        if not (lacking := lacking - found):
            break
    return Fonts(families, lacking | controls)

"""A grid of bar charts as SVG."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

LEFT, TOP = 120, 64
COLUMN, BARS, LINE, HEADING = 200, 150, 19, 30
# Okabe and Ito's, which stay apart for the colour-blind.
COLOURS = ["#999999", "#56b4e9", "#e69f00", "#cc79a7", "#009e73"]


@dataclass(frozen=True)
class Spread:
    least: float
    mean: float
    most: float


@dataclass(frozen=True)
class Panel:
    row: str
    column: str
    bars: dict[str, Spread]


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{style}>{escape(words)}</text>'


def chart(panel: Panel, x: int, y: int) -> Iterator[str]:
    """Each has its own scale, from zero."""
    scale = BARS / (max(bar.most for bar in panel.bars.values()) or 1)
    yield f'<path d="M{x} {y}v{LINE * len(panel.bars)}" stroke="#888"/>'
    for index, (bar, colour) in enumerate(zip(panel.bars.values(), COLOURS)):
        middle = y + LINE * (index + 0.5)
        least, mean, most = (x + scale * value for value in (bar.least, bar.mean, bar.most))
        yield f'<path d="M{x} {middle}H{mean:.1f}" stroke="{colour}" stroke-width="14"/>'
        whisker = f"M{least:.1f} {middle - 3}v6m0 -3H{most:.1f}m0 -3v6"
        yield f'<path d="{whisker}" stroke="#222" fill="none"/>'
        yield label(most + 5, middle + 4, f"{bar.mean:.1f}")


def draw(title: str, rows: list[list[Panel]]) -> str:
    pitch = HEADING + LINE * len(rows[0][0].bars)
    width, height = LEFT + COLUMN * len(rows[0]), TOP + pitch * len(rows)
    bold = ' font-weight="bold"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        label(12, 24, title, ' font-size="15"'),
    ]
    for column, panel in enumerate(rows[0]):
        parts.append(label(LEFT + COLUMN * column, TOP - 12, panel.column, bold))
    for row, panels in enumerate(rows):
        top = TOP + pitch * row + 14
        parts.append(label(12, top - 4, panels[0].row, bold))
        for index, name in enumerate(panels[0].bars):
            parts.append(label(LEFT - 8, top + LINE * (index + 0.5) + 4, name, ' text-anchor="end"'))
        for column, panel in enumerate(panels):
            parts.extend(chart(panel, LEFT + COLUMN * column, top))
    return "\n".join([*parts, "</svg>\n"])

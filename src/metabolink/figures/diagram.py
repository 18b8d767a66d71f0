"""Boxes and arrows as SVG. Text is wrapped and never cut, so a box is as tall as its name needs."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cache

from metabolink.figures.templates import template

# In pixels.
NAME_SIZE, SMALLEST_NAME, LABEL_SIZE = 14, 11, 12
LINE = 17
PADDING = 11
MARGIN = 4
HEAD = 8  # an arrowhead's length

# The widths of letters in Arial, in ems, rounded up.
_WIDTHS = {
    "ijl'|": 0.23,
    ".,:;! ftI[]/": 0.28,
    "r()-": 0.34,
    "cksvxyz": 0.5,
    "w+=<>~&": 0.73,
    "mM": 0.84,
    "W%@": 1.02,
}
_CAPITAL, _OTHER, _FOREIGN = 0.78, 0.56, 1.0
_PIECES = re.compile(r"[^ ,/-]*[,/-]? ?")  # a line may end after each

Point = tuple[float, float]


@dataclass
class Box:
    caption: str
    name: str
    colour: str
    width: float
    address: str | None = None
    is_asked: bool = False
    x: float = 0
    y: float = 0
    least_height: float = 0

    @property
    def size(self) -> int:
        """Smaller letters read better than a word broken in the middle."""
        longest = max(map(_ems, _PIECES.findall(self.name))) or 1
        return max(SMALLEST_NAME, min(NAME_SIZE, int((self.width - 2 * PADDING) / longest)))

    @property
    def lines(self) -> list[str]:
        return wrapped(self.name, self.width - 2 * PADDING, self.size)

    @property
    def height(self) -> float:
        return max(self.least_height, 2 * PADDING + LINE * (len(self.lines) + 1))

    @property
    def bottom(self) -> float:
        return self.y + self.height


@dataclass(frozen=True)
class Arrow:
    """Level, with its label above it; or upright, with its label on the right."""

    start: Point
    end: Point
    label: list[str]
    has_head: bool = True
    is_blocked: bool = False

    @property
    def middle(self) -> Point:
        return (self.start[0] + self.end[0]) / 2, (self.start[1] + self.end[1]) / 2

    @property
    def is_level(self) -> bool:
        return self.start[1] == self.end[1]

    @property
    def angle(self) -> float:
        return math.degrees(math.atan2(self.end[1] - self.start[1], self.end[0] - self.start[0]))


def arrow_between(
    first: Box, second: Box, label: str, direction: int = 1, is_blocked: bool = False
) -> Arrow:
    """For neighbours in a row or a column. Direction -1 points at the first, and 0 at neither."""
    if first.y == second.y:
        left, right = sorted((first, second), key=lambda box: box.x)
        y = first.y + first.height / 2
        ends = [(left.x + left.width + MARGIN, y), (right.x - MARGIN, y)]
        ends, room = ends if left is first else ends[::-1], right.x - left.x - left.width
    else:
        x = max(first.x, second.x) + 2 * PADDING
        ends = [(x, first.bottom + MARGIN), (x, second.y - MARGIN)]
        room = min(first.width, second.width) - 3 * PADDING
    start, end = ends[::-1] if direction < 0 else ends
    return Arrow(start, end, wrapped(label, room - MARGIN, LABEL_SIZE), direction != 0, is_blocked)


def as_svg(boxes: list[Box], arrows: list[Arrow], title: str) -> str:
    return template("diagram.svg.j2").render(
        boxes=boxes,
        arrows=arrows,
        title=title,
        label_size=LABEL_SIZE,
        line=LINE,
        head=HEAD,
        padding=PADDING,
        margin=MARGIN,
        width=max(box.x + box.width for box in boxes) + 2 * MARGIN,
        height=max(box.bottom for box in boxes) + 2 * MARGIN,
    )


def wrapped(text: str, width: float, size: int) -> list[str]:
    lines = [""]
    for piece in _PIECES.findall(" ".join(text.split())):
        for part in piece if _ems(piece) * size > width else [piece]:
            if lines[-1] and _ems((lines[-1] + part).rstrip()) * size > width:
                lines.append("")
            lines[-1] += part
    return lines


def _ems(text: str) -> float:
    return sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    usual = _FOREIGN if not letter.isascii() else _CAPITAL if letter.isupper() else _OTHER
    return next((width for letters, width in _WIDTHS.items() if letter in letters), usual)

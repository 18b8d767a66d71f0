"""The templates of the drawings and of the panel's report."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


def template(name: str) -> Template:
    return _TEMPLATES.get_template(name)


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"


def signed(value: float | None, unit: str | None) -> str:
    """An effect. A z-score's second decimal says nothing, while another unit may be small."""
    if value is None:
        return ""
    text = f"{value:+.1f}" if unit == "z" or abs(value) >= 1 else f"{value:+.2g}"
    return "0" if not float(text) else text.replace("-", "\N{MINUS SIGN}", 1)


_TEMPLATES = Environment(
    loader=PackageLoader("metabolink.figures", "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
_TEMPLATES.filters.update(figure=figure, signed=signed)

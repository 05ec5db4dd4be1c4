"""An ad's cells as a person would write them."""

from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone

register = template.Library()

MOMENTS = ("posted_at", "updated_at", "valid_through")


@register.filter
def cell_text(cell: Any, name: str) -> str:
    if cell is None:
        return ""
    if isinstance(cell, list):
        return ("; " if name == "locations" else ", ").join(cell_text(c, name) for c in cell)
    if name in MOMENTS:
        return f"{timezone.localtime(datetime.fromisoformat(cell)):%Y-%m-%d %H:%M}"
    if not isinstance(cell, dict):
        return str(cell)
    match name:
        case "locations":
            area = cell.get("canton") or cell.get("region")
            parts = (cell.get("city") or cell.get("name"), area, cell.get("country"))
            return ", ".join(dict.fromkeys(filter(None, parts)))
        case "workload":
            return f"{_range(cell.get('min'), cell.get('max'))}%"
        case "experience":
            return f"{_range(cell.get('min_years'), cell.get('max_years'))} years"
        case "salary":
            period = f"per {cell['period']}" if "period" in cell else ""
            amount = _range(cell.get("min"), cell.get("max"))
            return f"{amount} {cell.get('currency', '')} {period}".replace("  ", " ").strip()
        case "occupation":
            return f"{cell['label']} (ISCO {cell['isco']})"
    return ", ".join(f"{key}: {value}" for key, value in cell.items())


def _range(least: float | None, most: float | None) -> str:
    if least is None or most is None:
        return f"from {_amount(least)}" if least is not None else f"up to {_amount(most or 0)}"
    return _amount(least) if least == most else f"{_amount(least)}–{_amount(most)}"


def _amount(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")

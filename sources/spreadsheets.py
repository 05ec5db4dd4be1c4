from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: Any) -> Any:
    """Keep a spreadsheet from running scraped or typed text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip("' ").startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def as_typed(cell: str) -> str:
    """The text that `as_text` made this cell of."""
    return cell[1:] if as_text(cell[1:]) == cell else cell

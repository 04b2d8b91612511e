"""Sizes, times and counts as people say them."""

from collections.abc import Sequence


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def duration_text(seconds: float) -> str:
    if seconds < 60:
        return f"{max(1, round(seconds))} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def share_text(share: float) -> str:
    """Rounded down, so that a share just short of a limit is not shown as reaching it."""
    return f"{int(share * 100)}%" if share >= 0.01 else "under 1%"


def count_text(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some_text(names: Sequence[str], most: int = 4, between: str = ", ") -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + more


def points_text(points: float) -> str:
    return f"{points:,.10g} {'point' if points == 1 else 'points'}".replace("-", "−")

"""Money, counts and times as a reader sees them."""


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}".removesuffix("0").removesuffix("0") if 0 < amount < 0.1 else f"${amount:,.2f}"


def rounded(number: float) -> str:
    """A count to three significant figures, as in 1.25M."""
    size, suffix = float(f"{number:.3g}"), ""
    for larger in "kMB":
        if size >= 1000:
            size, suffix = size / 1000, larger
    return f"{size:g}{suffix}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"

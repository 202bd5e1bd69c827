from django import template

register = template.Library()


@register.filter
def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


@register.filter
def counted(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


@register.filter
def break_at_commas(label: str) -> str:
    return ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in label.split(", "))

from collections.abc import Sequence

_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\N{EN DASH}": "--",
    }
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_SPECIAL)


def table(head: Sequence[str], rows: Sequence[Sequence[str]], *, align: str, caption: str) -> str:
    """For the booktabs package. Everything given is plain text."""

    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(escape, cells)) + r" \\"

    return "\n".join(
        [
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{escape(caption)}}}",
            rf"  \begin{{tabular}}{{{align}}}",
            r"    \toprule",
            line(head),
            r"    \midrule",
            *map(line, rows),
            r"    \bottomrule",
            r"  \end{tabular}",
            "\\end{table}\n",
        ]
    )

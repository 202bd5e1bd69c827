from collections.abc import Sequence

_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    | {
        # BibTeX counts a brace even behind a backslash.
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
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


def table(
    head: Sequence[str], rows: Sequence[Sequence[str]], *, align: str, caption: str, wide: bool = False
) -> str:
    """For the booktabs package, and graphicx if it is wide. Everything given is plain text."""

    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(escape, cells)) + r" \\"

    return "\n".join(
        [
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{escape(caption)}}}",
            *[r"  \resizebox{\linewidth}{!}{%"] * wide,
            rf"  \begin{{tabular}}{{{align}}}",
            r"    \toprule",
            line(head),
            r"    \midrule",
            *map(line, rows),
            r"    \bottomrule",
            r"  \end{tabular}" + "}" * wide,
            "\\end{table}\n",
        ]
    )

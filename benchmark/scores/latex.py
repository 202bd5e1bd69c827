from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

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


def table(head: Sequence[str], rows: Sequence[Sequence[str]], *, align: str, caption: str) -> str:
    return "".join(table_lines(head, rows, align=align, caption=caption))


def table_lines(
    head: Sequence[str], rows: Iterable[Sequence[str]], *, align: str, caption: str, wide: bool = False
) -> Iterator[str]:
    """For the booktabs package, and graphicx if it is wide. Everything given is plain text."""

    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(escape, cells)) + r" \\"

    opening = [
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{escape(caption)}}}",
        *[r"  \resizebox{\linewidth}{!}{%"] * wide,
        rf"  \begin{{tabular}}{{{align}}}",
        r"    \toprule",
        line(head),
        r"    \midrule",
    ]
    closing = [r"    \bottomrule", r"  \end{tabular}" + "}" * wide, r"\end{table}"]
    return (f"{text}\n" for text in chain(opening, map(line, rows), closing))

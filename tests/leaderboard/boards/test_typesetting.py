"""The table and the citations, set by pdfLaTeX and BibTeX, and read back from the PDF."""

import html
import re
import shutil
import subprocess
import unicodedata
from xml.etree import ElementTree

import pytest

from benchmark.scores.metrics import Tally
from leaderboard.web.exports.citations import cite_run
from tests.support.board import add_rows, add_run, add_split

PROGRAMS = ("pdflatex", "bibtex", "pdftotext", "pdftohtml")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason=f"It needs {', '.join(PROGRAMS)}"),
]

AS_TYPED = [
    "π0.5",
    "Λ-net, École Łukasz Größe",
    "base --fast ---x \N{EN DASH}-y",
    "\"big\" 'small' \N{LEFT DOUBLE QUOTATION MARK}curly\N{RIGHT DOUBLE QUOTATION MARK} !? ,,",
    r"[x] \input{a} 50% $&#^^5c~ <a|b>",
    "meta-llama/Llama-3.2-90B-Vision-Instruct, tuned for a long time on a great many rooms, take two",
]
ROMANISED = {"通义千问 VL": "TongYiQianWen VL", "Яндекс 5": "Yandeks 5", "bot \N{ROBOT FACE}": "bot :robot:"}
SHOWN = dict(zip(AS_TYPED, AS_TYPED, strict=True)) | ROMANISED
CITED = r"\nocite{*}\bibliographystyle{%s}\bibliography{cited}"


@pytest.fixture
def split(db):
    split = add_split("six", tasks=6)
    for number, name in enumerate(SHOWN):
        scores = [0.8 - number / 12 + task / 50 for task in range(6)]
        stated = {"kind": "agent", "trained_on_generators": "no", "provider": "self-hosted"}
        add_run(split, name, scores, owner=name, replies=[{"cost_usd": number * 7.5}], **stated)
    script = {"owner": None, "origin": "baseline", "model": "marker", "rankable": False}
    add_run(split, "Marker", [0.9] * 6, replies=[{"cost_usd": 0}], **script)
    return split


def run_in(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def typeset(folder, body, *, options="", preamble=""):
    """The PDF's text. Nothing may be missing from a font, or run off the page."""
    start = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}{preamble}\pagestyle{{empty}}"
    (folder / "paper.tex").write_text(f"{start}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    run_in(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper")
    log = (folder / "paper.log").read_text(errors="replace")
    assert re.findall("Missing character.*|Float too large.*|Overfull.*", log) == []
    return squeezed(run_in(folder, "pdftotext", "-raw", "paper.pdf", "-")) if "No pages" not in log else ""


def squeezed(text):
    """Without spaces and accents, which a PDF holds only as positions."""
    letters = unicodedata.normalize("NFKD", text.replace("Ł", "L"))
    return "".join(each for each in letters if not each.isspace() and not unicodedata.combining(each))


def exported(client, slug="six", **query):
    return client.get(f"/splits/{slug}/leaderboard.tex", query).getvalue().decode()


def rows_on_the_page(client, **query):
    """Each row's cells by heading, each cell as its texts."""
    page = client.get("/splits/six/", query)
    heads = ["pick", "Rank", "Run", *(column.label for column in page.context["table"].columns)]
    for row in re.findall(r"<tr class=[^>]*--colour.*?</tr>", page.text):
        cells = re.findall(r"<t[dh].*?</t[dh]>", row)
        texts = [[html.unescape(text) for text in re.findall(">([^<]*[^< ])<", cell)] for cell in cells]
        yield dict(zip(heads, texts, strict=True))


def test_the_table_reads_as_the_board_does_in_type_of_a_readable_size(client, split, tmp_path):
    text = typeset(tmp_path, exported(client, pooling="micro"))
    rows = list(rows_on_the_page(client, pooling="micro"))
    assert len(rows) == len(SHOWN) + 1
    for row in rows:
        rank, name = row["Rank"][0], SHOWN.get(row["Run"][0], "Marker")
        model, note = (name, "run here, self-hosted · agent") if name != "Marker" else ("marker", "baseline")
        assert squeezed("".join([rank, name, model, *row["Mean IoU"], *row["Cost per task"], note])) in text
        shares = [f"{row[f'IoU > {threshold}'][0]}%" for threshold in (0, 0.5, 0.9)]
        rest = [row[head][0] for head in ("Coverage", "Centre error", "Finished")]
        assert squeezed("".join([rank, name, *shares, *rest])) in text
    assert squeezed("micro averages over all episodes") in text
    assert squeezed("Ranks are on the whole board, by macro Mean IoU.") in text
    fonts = ElementTree.fromstring(
        run_in(tmp_path, "pdftohtml", "-xml", "-zoom", "1", "-stdout", "paper.pdf")
    )
    sizes_pt = [int(font.get("size")) for font in fonts.iter("fontspec") if "CM" in font.get("family")]
    assert min(sizes_pt) >= 8


def test_long_boards_and_every_track_and_view_fit_their_pages(client, split, tmp_path):
    add_rows(split, [number / 2000 for number in range(500)])
    tables = [exported(client), exported(client, view="paper", q="a"), exported(client, q="nothing")]
    for track in ("vqa", "driving"):
        other = add_split(track, tasks=6)
        other.track_name = track
        other.save()
        metrics = [*other.track.metrics, *other.track.measures]
        sums = {key: 1 for metric in metrics for key in (metric.numerator, metric.denominator)}
        add_run(other, AS_TYPED[-1], [Tally(True, sums)] * 6, replies=[{"cost_usd": 1234.5}])
        tables.append(exported(client, track, sort="date"))
    text = typeset(tmp_path, "\\clearpage\n".join(tables))
    assert [number for number in range(500) if f"run{number}m" not in text] == []
    typeset(tmp_path, tables[1], options="twocolumn,11pt", preamble=r"\usepackage[T1]{fontenc}")


@pytest.mark.parametrize("style", ["plain", "alpha"])
def test_citations_keep_their_names(client, split, tmp_path, style):
    entries = [client.get("/splits/six/leaderboard.bib").text, *map(cite_run, split.submissions.all())]
    (tmp_path / "cited.bib").write_text("\n".join(entries))
    typeset(tmp_path, CITED % style)
    assert "Warning" not in run_in(tmp_path, "bibtex", "paper")
    text = typeset(tmp_path, rf"\raggedright\hyphenpenalty=10000 {CITED % style}")
    for name in SHOWN.values():
        assert squeezed(f"{name}. {name} on Scout: SpatialScout, split six") in text
    assert squeezed("Scout leaderboard: SpatialScout, split six") in text

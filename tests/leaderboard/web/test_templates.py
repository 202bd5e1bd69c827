from pathlib import Path

TEMPLATES = Path(__file__).parents[3] / "templates"
LONGEST_LINE = 170  # A template tag cannot be split over lines, and the longest `include` needs this much.


def test_no_template_has_a_very_long_line():
    lengths = {
        f"{path.relative_to(TEMPLATES)}:{number}": len(line)
        for path in TEMPLATES.rglob("*.html")
        for number, line in enumerate(path.read_text().splitlines(), start=1)
    }
    assert "base.html:1" in lengths
    assert {place: length for place, length in lengths.items() if length > LONGEST_LINE} == {}

"""A reply's text without its Markdown, LaTeX, JSON and tags, which say nothing about the choice."""

import re
import unicodedata

BOX = "\N{BALLOT BOX WITH CHECK}"
"""Stands before whatever the markup singled out as the answer."""

_ANSWER_TAG = r"(?:final_?)?answer|action|choice|conclusion|solution|response|result|output"
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\ud7ff]"  # Thai, Japanese, Chinese and Korean
# Each is replaced in turn. A repeat is bounded or cannot fail, so that time is linear.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\r\n?|\\n(?![a-z])", "\n"),
        (r"[\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff*`$]", ""),
        # A role's name, and any prompt that a harness left in front of it
        (r"\A(?:(?s:(?>.*?(?:\buser ?:|^user$)).*)|\s*)(?:\bassistant ?:|^assistant$)", ""),
        (rf"<(?:{_ANSWER_TAG})>", f"\n{BOX}"),
        (r"<\|begin_of_box\|>|\\(?:boxed|fbox)\b", BOX),
        (r"<\|end_of_box\|>|</?(?:strong|em|code|span)>|</[biu]>|<[biu]>(?=[^<\n]{1,200}</)", ""),
        (r"</?[a-z_]{2,20} ?/?>(?<![a-z]>\Z)|</[a-z_]{1,20}>|<p>", "\n"),
        (r"~~(?=\S)(?<!\S~~)", "not "),
        (r"\\(?:right|long|Right)*arrow|[-=]>|[→⇒]", " so "),
        (r"\\[a-z]{1,20}|\\[()\[\]]|[{}]|~~", ""),
        (r"\\[,;! ]?", " "),
        (r",\s{0,20}(?=[\"']\w{1,40}[\"'] ?:)", "\n"),  # between the fields of JSON
        (r"\u2019", "'"),
        (r"[\"\u2018“”„«»]|(?<![^\W_])['_]+|['_](?![^\W_])", ""),
        (r"[【「『〔]", "("),  # noqa: RUF001
        (r"[】」』〕]", ")"),  # noqa: RUF001
        (r"[。।]", ". "),
        (r"[、،]", ", "),
        (rf"(?-i:(?<={_UNSPACED})(?=[A-Za-z])|(?<=[A-Za-z])(?={_UNSPACED}))", " "),
        (r"[^\S\n]+", " "),
        (r" ?\n\s*", "\n"),
        (r"^ ?(?:[#>•]+ ?|[-+] )", ""),
    )
]


def without_markup(text: str) -> str:
    """Lines are stripped and none is blank. Full-width and styled letters become plain ones."""
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()

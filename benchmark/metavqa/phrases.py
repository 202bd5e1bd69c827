# ruff: noqa: RUF001  The letters of other scripts are meant.
"""The words with which a reply gives, doubts or rejects an option, in the languages that models slip into.

A pattern named BEFORE ends where an option is named, and one named AFTER starts where the name ends.
"""

import re

from benchmark.metavqa.markup import BOX

# Each script's letters for A, B, C and so on. Cyrillic that looks Latin is taken as the Latin that was shown.
_ALPHABETS = "АВСГЕ аб АБ ΑΒΓΔΕ αβγδε أبجد ا אבגד কখগঘ অবডঢ कखगघ กขคง 甲乙丙丁"
LATIN_OF = {letter: chr(ord("A") + n) for each in _ALPHABETS.split() for n, letter in enumerate(each)}


def _any(words: str, *more: str, unspaced: str = "") -> str:
    """Any of the alternatives as a whole word, or any in a script without spaces, wherever it stands."""
    whole = rf"(?<![^\W_])(?:{'|'.join([words, *more])})(?![^\W_])"
    return f"(?:{whole}|{unspaced})" if unspaced else whole


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


OPTION = _any(
    "option|choice|letter|action|opci[oó]n|opção|opzione|letra|lettre|вариант|pilihan",
    unspaced="选项|選項|選択肢",
)
_ANSWER = _any(
    "answer|ans|decision|conclusion|solution|prediction|selection|response|result",
    "antwort|antwoord|r[ée]ponse|respuesta|resposta|risposta|odpowiedź|svar|cevap|yanıt|jawaban(?:nya)?|jibu",
    "ìdáhùn|idahun|đáp án|ответ|відповідь|απάντηση|الإجابة|إجابة|الجواب|پاسخ|התשובה|תשובה|उत्तर|जवाब|উত্তরঃ?",
    unspaced="答案|回答|解答|正解|答え|答|정답|답변|답|คำตอบ|คําตอบ",
)
_IS = _any(
    "is|be|are|remains|ist|lautet|est|es|é|è|to|är|er|adalah|là|это|είναι|هي|هو|है|হলো?",
    unspaced="是|为|為|は|은|는|คือ",
)
_CHOOSE = _any(
    r"choose|chose|chosen|select(?:ed)?|pick|go(?:ing)? (?:with|for)|opt for|answer|take",
    "wähle|choisis|elijo|escolho|scelgo|выбираю",
    unspaced="选择|選擇|选(?!项)|選(?![項択])",
)
_ADVERB = _any(
    r"\w{2,15}ly|therefore|thus|then|also|still|indeed|most|just|now|the|la|el|le|die|(?-i:a|o)",
    unspaced="应该|应|就|也",
)
_NOT = _any(
    r"not|\w{1,8}n't|cannot|never|neither|nor|no (?:way|longer)|unlikely",
    "rather than|instead of|other than|except|unlike",
    r"rul(?:es?|ed|ing) out|(?:eliminat|exclud)(?:es?|ed|ing)|(?:reject|discard)(?:s|ed|ing)?",
    "(?<!no )(?<!a )doubt|(?<!at )least|worst|(?:any|every)thing but",
    "nicht|kein(?:e|esfalls)?|statt|pas|ni|no es|no son|não|non|nie|не|bukan|không|ليست?",
    unspaced="不|非|排除",
)
_WRONG = _any(
    "wrong|incorrect[aoe]?|false|invalid|impossible|implausible|unlikely|eliminated|excluded|rejected",
    r"ruled out|out(?=[.,;\n]|$)|a (?:\w{1,12} )?(?:distractor|trap|mistake)",
    r"falsch|faux|fausse|falsa|errad[ao]|sbagliat[ao]|errata|невер\w+|неправиль\w+",
    "salah|yanlış|değil\\w*|sai|خاطئة?|خطأ|गलत|नहीं",
    unspaced="错|錯|不对|不對|不正确|不正確|不符|不是|不可能|"
    "間違|不正解|誤り|違い|ではな|ではあり|じゃな|아니|아닙|아님|틀|오답",
)
_RIGHT = _any(
    r"correct[aoe]?|right(?![ -]\w)|(?:right |best |final )?answer|best|true",
    "richtig|correta|corretta",
    unspaced="正确|正確|正解|정답",
)
_FILLER = _any(
    "it|it's|that|this|think|believe|say|sure|my|correct|right|best|possible|ce", unspaced="可能|能|会|该|要"
)
_THEN = _any(
    "so|therefore|thus|hence|also|donc|entonces|portanto|quindi|значит", unspaced="所以|因此|故|よって"
)
_MODAL = _any(
    "would|must|should|will|can|seems?|appears?|looks|was|were|to|does|do|has", unspaced="が|も|가|이"
)

BEFORE_DECLARED = _compiled(
    rf"(?:(?:{_ANSWER}|{OPTION})(?:[^\n.,;:?!]{{0,40}}?(?:{_IS}(?: ?:)?|[:=])| ?[-–—]|(?= ?\Z))"
    rf"|{_CHOOSE}:?|{BOX})"
    rf"(?:[\s,]|{_ADVERB}){{0,8}}\Z"
)
AFTER_DECLARED = _compiled(rf"(?:[ :–—-]|{_IS}|{_MODAL}|{_ADVERB}){{0,10}}(?:{_RIGHT}|[✓✔✅])")
BEFORE_CONCLUDED = _compiled(
    rf"(?:{_THEN}|\bit(?:'s| is)|(?:must|should) be|\bmeant?|:)(?:[ ,]|{_ADVERB}){{0,6}}\Z"
)
BEFORE_REJECTED = _compiled(
    rf"(?:{_NOT}|(?<!is )(?<![:–—-] ){_any('wrong|incorrect')}|\bavoid)"
    rf"(?:[ :{BOX}]|{_IS}|{_ADVERB}|{_FILLER}|{_CHOOSE}|(?:{_ANSWER}|{OPTION}|answers|options)){{0,14}}\Z"
)
AFTER_REJECTED = _compiled(
    rf"(?:[ :(–—-]|{_IS}|{_MODAL}|{_ADVERB}|{_any('all|both|son|sont|sind', unspaced='都')}){{0,10}}"
    rf"(?:{_WRONG}|[✗✘❌]|{_NOT}(?: |{_IS}|{_ADVERB}){{0,6}}"
    rf"(?:{_RIGHT}|{_any('it|possible|true|valid|fit|match|apply|work')}|[.,;\n]|$))"
    r"|\? ?(?:no|nope)\b| ?[:–—-] ?no(?:[.,;\n]|$)"
)
LATER_REJECTED = _compiled(
    rf"(?:\b(?:it|this|that|which)(?: {OPTION})?(?:'s| is| would be)|[:–—-]) "
    r"(?:wrong|incorrect|not (?:correct|right|the answer))(?:[.,;!\n]|\Z)|\bwait,? no\b(?![,:] \w)"
)
NEGATION = _compiled(f"{_NOT}|{_WRONG}|{_any('too|fails?|none')}")
HEDGE = _compiled(
    _any("another|other|alternative(?:ly)?|tempting|(?:second|next).best|might|may|could|maybe|some")
)
SUPPOSITION = _compiled(_any("if|unless|whether|otherwise|suppose|assum(?:e|ing)|consider|check"))
WOULD = _compiled(r"\bwould\b|'d\b")
RETRACTION = _compiled(_any("wait|actually|correction|on second thoughts?|sorry|i mean"))
NO_OPTION = _compiled(
    r"(?:none|neither|unknown|n/a)(?: of (?:the above|these|them|the options))?(?:[.,!]|$)"
    r"|(?:i )?(?:can ?not|can't|don't|do not) (?:be )?(?:tell|know|say|determine)"
)

SENTENCE_END = _compiled(r"[.!?](?!\w)|\n")
# As in "Since it is not near the answer is C", where no comma ends the reason.
OPENING_REASON = _compiled(
    r"\A\s*(?:since|because|as|given)\b.*(?<!that)(?<!if)(?<!whether)(?= the (?:\w+ )?answer)"
)
CLAUSE_END = _compiled(
    "(?=rather than|instead of)|"
    rf"[.!?](?!\w)|[\n,;:–—]| - |{_THEN}|{_any('but|and|because|since|as|sondern', unspaced='而')}"
)
# Between options that are named together.
OR = _any("or|nor|oder|ou|o|или", unspaced="或者?|か|または|또는")
AND = _any("and|und|et|y|e|и", unspaced="和|与|と")
# What shows that a capital at the start of a sentence is no article.
AFTER_LETTER = _compiled(
    rf" (?:{_IS}|{_MODAL}|{OR}|{AND}|"
    rf"{_any('because|since|as|but|given|based|due|fits|matches|[a-z]+n.t|cannot')})"
)

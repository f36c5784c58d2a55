"""Translates the spellings of a date into the grammar's words: `2. Hälfte 3. Jh.` becomes `2. half 3. century`.

Each language's words are a file in `resources/dates/words`, and all are in force at once. A section of a file maps a
word of the grammar to its spellings, in which `a{b,c}` stands for `ab` and `ac`. Letter case, accents and full stops
do not count. The section `anywhere` always applies. The others, in `_POSITIONS`, are for abbreviations whose meaning
depends on their neighbours, such as `v.` in `v. 1250`, `200 v.` and `1. V. 6. Jh.`
"""

import re
import tomllib
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from unicodedata import normalize

from histprob_desktop.language.number_literals import INVISIBLE, MINUS_SIGNS
from histprob_desktop.language.pounds_shillings_pence import roman_value
from histprob_desktop.language.syntax_tree import without_accents
from histprob_desktop.resource_paths import RESOURCES

Words = tuple[str, ...]

JOINTS = ("-", "/", "or")
SEPARATORS = (",", ";", ":", "(", ")")
PARTS = ("early", "middle", "late")
NAME = "@"
"""Starts the word that stands for a named period."""
UNKNOWN = "!"
"""Starts a word that nothing explains."""
NUMBER = re.compile(r"(?P<figures>-?[0-9]+(?:\.[0-9]+)?)(?P<ending>th|s|\.|r|)")
"""The endings mark an ordinal, a decade, a number with a full stop (a German ordinal), and a Roman numeral."""

_LONGEST_PHRASE = 8
_SIGNS = {*JOINTS, *SEPARATORS, "±", "c"}
_ENDS_TERM = {*JOINTS, *SEPARATORS, "to", "and", ""}
_PLAIN_SIGNS = str.maketrans(dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(INVISIBLE, "") | {"’": "'"})
_SMALL_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,4})"
_ROMAN_YEAR = re.compile(r"(?=[md].{2})m{0,2}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4})")
_CENTURY_MARK = re.compile(
    r"\b([EML]?)(?:C|[Cc] ?(?=[0-9]+(?i:st|nd|rd|th)\b))(2[01]|1[0-9]|[1-9])(?i:st|nd|rd|th)?(?![0-9]|\w)"
)
_DAY, _MONTH = r"(?:[0-2]?[0-9]|3[01])", r"(?:0?[0-9]|1[0-2])"
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(\s*\?\s*\)", "?"),
        (r"\+/?-", "±"),
        (r"\[([0-9]{1,3})\](?=[0-9])|(?<=[0-9])\[([0-9]{1,3})\]", r"\1\2"),
        # Days of the calendar in figures. Which is the day and which the month makes no difference to the year.
        (rf"(?<![0-9.])([0-9]{{4}})([-/.]){_MONTH}\2{_DAY}(?![0-9])(?:[ t][0-9]+:[0-9:.]+z?)?", r"\1 spring "),
        (rf"(?<![0-9./]){_DAY}([-/.]) ?{_DAY}\1 ?(?=[0-9]{{4}}(?![0-9]))", " spring "),
        (rf"(?<![0-9./]){_DAY}\. ?{_MONTH}\. ?(?=[0-9]{{3}}(?![0-9]))", " spring "),
        (rf"^{_MONTH}[/.](?=[0-9]{{4}}$)", "spring "),
        (r"(?<=[0-9]),(?=[0-9]{3}\b)|(?<=[0-9]) (?=000\b)", ""),
        (r"(?<=[0-9])\.00?\b", ""),
        (r"^([^-]*)--(?=.)", r"\1-"),
        (r"(?<=[0-9?]) ?[x×] ?(?=\??(?:ca?\.? ?)?[0-9])|(?<=[0-9]) ?(?:\.\.\.?) ?(?=[0-9])", " - "),
        (r"\bm[. ]+(?=d?c*[. ]*[lxvi]*\.?$|[dc]+\b)[dclxvi. ]+\b", lambda year: re.sub("[. ]", "", year[0])),
        (r"^a ?(?=[0-9]{3,4}$)", "ante "),
        (r"(?<=[0-9]0) (?=er\b)", ""),
        # 1899-01 may be a month, but 1899 - 01 and 1898-14 end in the next century.
        (
            r"\b(1[0-9])([89][0-9])(?: - (?=[01][0-9]\b)|-(?=1[3-9]\b))([01][0-9])",
            lambda span: f"{span[1]}{span[2]}-{int(span[1]) + 1}{span[3]}",
        ),
        (r"^([0-9]|1[0-9]|2[01])\.$", r"\1th"),
        (r"^±", "circa "),
        (r"(?:^|(?<=[ /(-]))\+(?=[0-9])", ""),
        (r"\b(ol\w*\.? ?[0-9]+)(?:, ?|/|\. )([1-4])\b", r"\1.\2"),
        (r"\b(ol\w*\.? ?([0-9]+)\.[1-4] ?[-/] ?)([1-4])$", r"\1\2.\3"),
        # A manuscript's s. xiv 3/4 is the third quarter of the century, and its s. xiv² the second half.
        (r"\b(s(?:aec|ec)?\b.*?[ivx])[ .^(]*([1-4])/([2-4])\b", r"\1 \2th \3th "),
        (r"\b(s(?:aec|ec)?\b.*?[ivx])[ .^]*([12])(?= ?(?:[-/?]|$))", r"\1 \2th half "),
    )
)


@dataclass
class _Vocabulary:
    """Holds the words of all languages, as split by `split_words`."""

    sections: dict[str, dict[Words, Words]] = field(default_factory=dict)
    undated: set[Words] = field(default_factory=set)
    prefixes: dict[str, str] = field(default_factory=dict)
    ordinal_endings: set[str] = field(default_factory=set)
    decade_endings: set[str] = field(default_factory=set)
    word: re.Pattern[str] = re.compile(r"[0-9]+|[^\W\d_]+|[^\s.]")
    phrase_starts: set[str] = field(default_factory=set)


def normalise_spelling(text: str) -> str:
    """Returns `text` with its letter case, spacing and dashes normalised."""
    return " ".join(normalize("NFKC", text).translate(_PLAIN_SIGNS).casefold().split())


def split_words(text: str) -> Words:
    """Returns the words and signs of `text`, without letter case, accents or full stops."""
    # NFKC would make the footnote mark of 125¹ a fourth digit.
    marked = _CENTURY_MARK.sub(_century_in_words, normalize("NFKC", re.sub("(?<=[0-9])[⁰¹²³⁴-⁹]", " footnote ", text)))
    plain = without_accents(normalise_spelling(marked))
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    same = {"[": "(", "]": ")", "mid": "middle"}
    return tuple(same.get(word, word) for word in _vocabulary().word.findall(plain))


def says_undated(words: Words) -> bool:
    stated = tuple(word for word in words if word not in ("-", "?", "(", ")"))
    return not stated or stated in _vocabulary().undated


def name_words(name: str) -> Words | None:
    """Returns the words by which a period is recognised within a date, or None if the grammar has a use for them all.

    So a spelling such as `AD` may be settled, without changing how `AD 14` is read.
    """
    words = tuple(word for word in split_words(name) if word != "?")
    anywhere = _vocabulary().sections["anywhere"]
    kept = [at for at, word in enumerate(words) if anywhere.get((word,)) not in ((), ("period",))]
    for candidate in (words[kept[0] : kept[-1] + 1] if kept else (), words):
        if any(word == "period" or (word[0] == UNKNOWN and word[1].isalpha()) for word in translate(candidate, ())):
            return candidate
    return None


def translate(words: Words, names: Container[Words]) -> Words:
    """Returns the grammar's words. The longest phrase wins, and one of `names` wins over an equally long one."""
    found: list[str] = []
    at = 0
    while at < len(words):
        length, meaning = _next_phrase(words, at, names, found)
        found += meaning
        at += length
    return _tidied(found)


def _next_phrase(words: Words, at: int, names: Container[Words], before: list[str]) -> tuple[int, Words]:
    vocabulary, word = _vocabulary(), words[at]
    anywhere = vocabulary.sections["anywhere"]
    for length in range(len(words) - at, 0, -1) if names or word in vocabulary.phrase_starts else ():
        phrase = words[at : at + length]
        if phrase in names:
            return length, (NAME + " ".join(phrase),)
        if 1 < length <= _LONGEST_PHRASE and phrase in anywhere and not _is_misplaced(words, at, length, before):
            return length, anywhere[phrase]
    for section, applies in _POSITIONS.items():
        if (word,) in vocabulary.sections[section]:
            following = "".join(_plain_meaning(words[at + 1], names)[:1]) if at + 1 < len(words) else ""
            if applies(_term_so_far(before), following):
                return 1, vocabulary.sections[section][word,]
    return 1, _plain_meaning(word, names)


def _is_misplaced(words: Words, at: int, length: int, before: list[str]) -> bool:
    """Whether a phrase is two words here, as `a c.` is in `de 100 a c. 200`, and `e s.` in `s. I e s. II`."""
    if words[at] in ("e", "er", "eme"):
        return not _has_number(before[-1:]) or "century" in _term_so_far(before)
    return words[at : at + length] == ("a", "c") and "".join(words[at + 2 : at + 3]).isdigit()


def _plain_meaning(word: str, names: Container[Words]) -> Words:
    vocabulary = _vocabulary()
    if word in _SIGNS:
        return (word,)
    if (meaning := vocabulary.sections["anywhere"].get((word,))) is not None:
        return meaning
    if arabic := re.fullmatch(r"(-?[0-9]+(?:\.[0-9]+)?)(.*)", word):
        figures, ending = arabic.groups()
        if ending in vocabulary.decade_endings and figures.endswith("0"):
            return (f"{figures}s",)
        if ending in ("", ".", "a"):
            return (figures + "." * bool(ending),)
        return (f"{figures}th",) if ending in vocabulary.ordinal_endings else (UNKNOWN + word,)
    if _ROMAN_YEAR.fullmatch(word):
        return (str(roman_value(word)),)
    if roman := re.fullmatch(rf"({_SMALL_ROMAN})(|e|er|re|eme|ieme|o|th|a|p|s)", word):
        number, ending = roman_value(roman[1]), roman[2]
        # IIa is the 2nd century BC to a papyrologist, but a phase to an excavator. XIXe can only be a century.
        special = {"": (f"{number}r",), "a": (f"{number}.", "bc"), "p": (f"{number}r", "ad")}
        return special.get(ending, (f"{number}r", "century" if ending == "s" else "ordinal"))
    for prefix, part in vocabulary.prefixes.items():
        if word.startswith(prefix) and (word[len(prefix) :],) in names:
            return part, NAME + word[len(prefix) :]
    return (UNKNOWN + word,)


def _term_so_far(before: list[str]) -> list[str]:
    start = max((at + 1 for at, word in enumerate(before) if word in _ENDS_TERM), default=0)
    return before[start:]


def _has_ending(word: str, *endings: str) -> bool:
    return bool(number := NUMBER.fullmatch(word)) and number["ending"] in endings  # type: ignore[index]


def _has_number(term: list[str]) -> bool:
    return any(map(NUMBER.fullmatch, term))


def _follows_small_ordinal(term: list[str]) -> bool:
    return term[-1:] in (["1."], ["2."], ["3."], ["4."], ["last"])


_POSITIONS: dict[str, Callable[[list[str], str], bool]] = {
    "after_dotted": lambda term, following: _follows_small_ordinal(term),
    "between_numbers": lambda term, following: _follows_small_ordinal(term) and _has_ending(following, "."),
    "closing": lambda term, following: (
        _has_number(term) and (following in _ENDS_TERM or following in (*PARTS, "doubt", "circa"))
    ),
    "before_dotted": lambda term, following: _has_ending(following, ".") and not any(map(_is_date, term)),
    "before_ordinal": lambda term, following: not term and (_has_ending(following, "th") or following == "century"),
    "before_year": lambda term, following: (
        set(term) <= {"c", "circa", "after", "before", "shortly", "doubt"} and _has_ending(following, "")
    ),
}
"""When each section applies, given the words of the term so far and the next word. The first that fits wins."""


def _is_date(word: str) -> bool:
    return word in ("century", "millennium", "ad", "bc") or _has_ending(word, "", "r", "th")


def _tidied(words: list[str]) -> Words:
    """Drops hyphens that join no dates and words that only go with a name, and tells a minus from a dash."""
    kept: list[str] = []
    for word, following, third in zip(words, [*words[1:], ""], [*words[2:], "", ""], strict=False):
        last, term = kept[-1] if kept else "", _term_so_far(kept)
        opens = bool(term) and set(term) <= {*PARTS, "after", "before", "circa", "c"} and last not in ("c", "circa")
        if (
            word == "-"
            and following in ("century", "c", "half", "quarter")
            and _has_ending(last, "th")
            and not (NUMBER.fullmatch(third) and following in ("century", "c"))
        ):
            continue
        if word == "-" and opens and following not in (*PARTS, "to", "halfway", "last") and not _starts_part(third):
            continue
        if word in ("period", f"{UNKNOWN}p") and (last[:1] == NAME or following[:1] == NAME):
            continue
        if word in ("to", "bc") and following in ("half", "halfway") and _has_number([last]) and last[0] in "12":
            continue  # The ending of 2ª metà.
        if word[0] == "-" and len(word) > 1 and (_has_number(term) or last[:1] == NAME or last in PARTS):
            kept += ["-", word[1:]]
        else:
            kept.append(word)
    return tuple(kept)


def _starts_part(word: str) -> bool:
    return word in ("half", "halfway", "third", "quarter")


def _century_in_words(mark: re.Match[str]) -> str:
    part = {"E": "early", "M": "middle", "L": "late", "": ""}[mark[1]]
    return f"{part} century {mark[2]} "


def expanded(spelling: str) -> Iterator[str]:
    """Yields `ab` and `ac` for `a{b,c}`."""
    if not (choice := re.search(r"\{(.*?)\}", spelling)):
        yield spelling
        return
    for option in choice[1].split(","):
        yield from expanded(spelling[: choice.start()] + option + spelling[choice.end() :])


@cache
def _vocabulary() -> _Vocabulary:
    files = sorted((RESOURCES / "dates" / "words").glob("*.toml"))
    languages = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    known = _Vocabulary({section: {} for section in ("anywhere", *_POSITIONS)})

    def phrases(spellings: list[str]) -> list[Words]:
        plain = (without_accents(normalise_spelling(each)) for spelling in spellings for each in expanded(spelling))
        return [tuple(known.word.findall(each)) for each in plain]

    def endings(kind: str) -> set[str]:
        return {without_accents(ending) for language in languages for ending in language.get(kind, ())}

    for language in languages:
        listed = {f"{n}th": [each] for n, each in enumerate(language["ordinals"], 1)}
        listed |= {f"month{n}": [each] for n, each in enumerate(language["months"], 1)}
        for section, table in known.sections.items():
            for meaning, spellings in (language.get(section, {}) | (listed if section == "anywhere" else {})).items():
                for phrase in phrases(spellings):
                    if table.setdefault(phrase, tuple(meaning.split())) != tuple(meaning.split()):
                        raise ValueError(f"“{' '.join(phrase)}” has two meanings in the words of dates.")
        known.undated.update(phrases(language["undated"]))
        for part, prefixes in language.get("prefixes", {}).items():
            known.prefixes |= dict.fromkeys(map(without_accents, prefixes), part)
    known.phrase_starts = {phrase[0] for phrase in known.sections["anywhere"] if len(phrase) > 1}
    known.ordinal_endings, known.decade_endings = endings("ordinal_endings"), endings("decade_endings")
    attached = "|".join(map(re.escape, sorted(known.ordinal_endings | known.decade_endings, key=len, reverse=True)))
    known.word = re.compile(
        r"(?:(?<![\w?)\]])-)?(?:[0-9]+\.[0-9]+"
        rf"|[0-9]+(?:st|nd|rd|th)(?=c)|[0-9]+(?:{attached})(?![a-z]|\.[cd]\b)|[12]a(?![a-z]|\. ?[cd]\b)"
        r"|[0-9]{1,2}\.(?!$)|[0-9]+)|[^\W\d_]+|[^\s.°]"
    )
    return known

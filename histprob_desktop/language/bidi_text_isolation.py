"""Keeps right-to-left text, such as Arabic or Hebrew, from reordering the English sentence around it.

It uses the embeddings and marks of the Unicode Bidirectional Algorithm (UAX #9), which are older and more widely
understood than its isolates. Text with no right-to-left letter is returned unchanged.
"""

import re

MARK, EMBED, POP = "\u200e", "\u202b", "\u202c"
_RIGHT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_LEFT_LETTER = rf"(?:[^\W\d_{_RIGHT}]|{MARK})"
RIGHT_TO_LEFT_RUN = re.compile(rf"[{_RIGHT}](?:(?:(?!{_LEFT_LETTER}).)*[{_RIGHT}])?")
"""From a right-to-left letter to the last one before any left-to-right letter."""
_RUN_OR_EMBEDDING = re.compile(f"{EMBED}[^{POP}]*|({RIGHT_TO_LEFT_RUN.pattern})")
_FIRST_LETTER = re.compile(f"([{_RIGHT}])|{_LEFT_LETTER}")


def is_right_to_left(text: str) -> bool:
    """Returns whether the first letter of `text` is right-to-left."""
    first = _FIRST_LETTER.search(text)
    return bool(first and first[1])


def isolated(text: str) -> str:
    """Returns a user's label or unit marked so that it keeps its own direction, and does not affect its neighbours."""
    if text.isascii() or not RIGHT_TO_LEFT_RUN.search(text):
        return text
    return f"{MARK}{EMBED}{text}{POP}{MARK}" if is_right_to_left(text) else text.removesuffix(MARK) + MARK


def left_to_right(sentence: str) -> str:
    """Returns `sentence` marked to run from left to right, with each right-to-left phrase in it closed off."""
    if sentence.isascii() or not RIGHT_TO_LEFT_RUN.search(sentence):
        return sentence
    if RIGHT_TO_LEFT_RUN.match(sentence) and not re.search(_LEFT_LETTER, sentence):
        return isolated(sentence)
    return MARK + _RUN_OR_EMBEDDING.sub(lambda found: found[0] + MARK * bool(found[1]), sentence)


def directional_runs(marked: str) -> list[tuple[str, bool]]:
    """Splits marked text into runs, each with whether it is right-to-left. Word needs these in place of embeddings."""
    runs = []
    for at, piece in enumerate(re.split(f"{EMBED}([^{POP}]*){POP}", marked)):
        # Within an embedding, all but the left-to-right words runs from the right.
        pattern = (
            f"({_LEFT_LETTER}(?:[^{_RIGHT}]*(?:{_LEFT_LETTER}|\\d))?)" if at % 2 else f"({RIGHT_TO_LEFT_RUN.pattern})"
        )
        runs += [(text, (at + place) % 2 == 1) for place, text in enumerate(re.split(pattern, piece)) if text]
    return runs

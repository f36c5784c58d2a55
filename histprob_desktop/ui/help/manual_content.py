"""The manual's pages as text: contents, headings and search. Needs no Qt."""

import re
from dataclasses import dataclass
from functools import cache

from histprob_desktop.resource_paths import DOCS

CONTENTS = "index"
LINK = re.compile(r"\[([^\]]*)\]\(([^)\s]+)\)")
_HEADING = re.compile(r"#{1,6} +(.*)")
_MAX_HITS = 40


@dataclass(frozen=True)
class ManualSection:
    """Holds the text under one heading of the manual."""

    page: str
    page_title: str
    heading: str
    text: str
    """The text without markup."""

    @property
    def address(self) -> str:
        return f"{self.page}#{anchor(self.heading)}"


def anchor(heading: str) -> str:
    """Returns a heading's anchor as GitHub makes it, so that the same links work there."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def pages() -> list[str]:
    """Returns the contents page and those that it lists. The folder's other pages are for developers."""
    return sorted([CONTENTS, *(page for titles in contents().values() for page in titles)])


@cache
def source(page: str) -> str:
    return re.sub(r"<!--.*?-->\n?", "", (DOCS / f"{page}.md").read_text(encoding="utf-8"), flags=re.DOTALL)


def contents() -> dict[str, dict[str, str]]:
    """Returns, for each heading of the contents page, the pages that it links to, with their titles."""
    parts = re.split(r"^## +(.*)\n", source(CONTENTS), flags=re.MULTILINE)[1:]
    return {
        heading: {target.removesuffix(".md"): title for title, target in LINK.findall(text)}
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


@cache
def sections(page: str) -> list[ManualSection]:
    found: list[tuple[str, list[str]]] = []
    fenced = False
    for line in source(page).splitlines():
        fenced ^= line.lstrip().startswith("```")
        if not fenced and (heading := _HEADING.fullmatch(line)):
            found.append((_plain(heading[1]), []))
        elif found:
            found[-1][1].append(line)
    return [ManualSection(page, found[0][0], heading, _plain(" ".join(lines))) for heading, lines in found]


def search(query: str) -> list[ManualSection]:
    """Returns the sections that hold every word of `query`, those with it in a heading first."""
    words = query.casefold().split()

    def score(section: ManualSection) -> float:
        heading, title, text = (part.casefold() for part in (section.heading, section.page_title, section.text))
        each = [10 * (word in heading) + 2 * (word in title) + min(text.count(word), 4) for word in words]
        # A page's title alone would otherwise bring up every one of its sections.
        own = any(word in heading or word in text for word in words)
        return sum(each) + 10 * (heading.split() == words) if own and all(each) else 0

    scored = [(score(section), section) for page in pages() if page != CONTENTS for section in sections(page)]
    return [section for points, section in sorted(scored, key=lambda pair: -pair[0]) if points][:_MAX_HITS]


def excerpt(section: ManualSection, query: str, length: int = 200) -> str:
    at = section.text.casefold().find(query.casefold().split()[0])
    start = section.text.rfind(" ", 0, at - 50) + 1 if at > 60 else 0
    end = section.text.find(" ", start + length)
    return "…" * bool(start) + (section.text[start:] if end < 0 else section.text[start:end] + "…")


def _plain(markdown: str) -> str:
    return " ".join(
        re.sub(r"\*\*|`|\|[-:| ]*", lambda found: " " * (found[0][0] == "|"), LINK.sub(r"\1", markdown)).split()
    )

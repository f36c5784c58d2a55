"""The manual's function reference, made from the records that also check formulas and feed the hints.

To bring docs/functions.md up to date, run `python -m histprob_desktop.io.function_reference`.
"""

from collections.abc import Iterator

from histprob_desktop.beliefs.family import Family
from histprob_desktop.document.atomic_write import write_bytes
from histprob_desktop.engine.function_signatures import SIGNATURES
from histprob_desktop.language.signature_record import Parameter, Signature
from histprob_desktop.resource_paths import DOCS

PAGE = DOCS / "functions.md"
_OPENING = """<!-- Made by `python -m histprob_desktop.io.function_reference`. Edit the records, not this page. -->
# Function reference

Every distribution and function that a [formula](formulas.md) may use. An argument shown with `=` is written with its
name, as in `weight=2`; a value after the `=` is what it takes if you leave it out.
[Choosing a distribution](distributions.md) compares the distributions.

The examples for axes and tables suppose an axis `year`, a variable `stock` that lies over it, and the tables `regions`,
`life` and `finds`.
"""


def reference_page() -> str:
    topics: dict[str, list[Signature]] = {}
    for entry in SIGNATURES.values():
        topics.setdefault(entry.topic, []).append(entry)
    lines = [_OPENING]
    for topic, entries in topics.items():
        lines += [f"## {topic}\n", ", ".join(f"[{entry.name}](#{entry.name})" for entry in entries) + "\n"]
        lines += (line for entry in entries for line in _entry(entry))
    return "\n".join(lines)


def _entry(entry: Signature) -> Iterator[str]:
    yield f"### {entry.name}\n"
    yield f"{entry.summary}\n"
    if isinstance(entry, Family):
        yield f"When to choose it: {entry.suits[0].lower()}{entry.suits[1:]}\n"
    yield "\n".join(["```", *entry.usages, "```\n"])
    yield f"Example: `{entry.example}`\n"
    if len(entry.parameters) > 1:
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *map(_row, entry.parameters), ""])


def _row(parameter: Parameter) -> str:
    return f"| `{parameter.name}` | {parameter.label}{' (optional)' * (parameter.default is not None)} |"


if __name__ == "__main__":
    write_bytes(PAGE, reference_page().encode())

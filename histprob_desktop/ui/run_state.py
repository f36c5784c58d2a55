"""Merges the stages of a run into the figures and problems that the window shows."""

from dataclasses import replace

from histprob_desktop.document.model import Document
from histprob_desktop.engine.result_types import Result, Run
from histprob_desktop.problems import Problem


class RunState:
    """Holds one `run`, whose results all belong to `document` unless it is `stale`. Only the GUI thread uses it."""

    def __init__(self) -> None:
        self.document = Document()
        self.run: Run | None = None
        self.stale = False
        self.checked = False
        """Whether `run.problems` covers the whole document."""
        self.final: set[str] = set()
        """The results that will sharpen no further."""
        self.earlier: dict[str, Result] = {}
        """Out-of-date results, to show greyed until their successors arrive."""
        self._problems: tuple[Problem, ...] = ()
        self._inherited: tuple[Problem, ...] = ()
        self._previews: dict[str, Result] = {}

    def forget(self) -> None:
        self.run, self.earlier, self._previews = None, {}, {}

    def outdate(self, document: Document) -> None:
        if document.settings != self.document.settings:
            self._previews = {}
        # Until everything has been checked again, problems in untouched parts stay, so that lists do not flicker.
        problems = self.run.problems if self.run else ()
        self._inherited = tuple(p for p in problems if _part(document, p) is _part(self.document, p))
        self.earlier |= self.run.results if self.run else {}
        self.document, self._problems, self.final = document, (), set()
        self.stale, self.checked = True, False

    def merge(self, stage: Run, targets: list[str], preview: bool, everything: bool) -> None:
        before = None if self.stale else self.run
        results, blocked = (dict(before.results), dict(before.blocked)) if before else ({}, {})
        if not preview:
            # The full run may meet an error that the first scenarios did not.
            self.final.update(targets)
            for name in set(targets) - stage.results.keys():
                results.pop(name, None)
        for name, result in stage.results.items():
            if not preview or stage.complete:
                self.final.add(name)
                results[name] = result
            elif name not in results and name not in self.final:
                results[name] = self._reuse_if_unchanged(result)
            if preview:
                self._previews[name] = result
        finished = before is not None and before.complete
        if everything and not preview:
            self._problems = stage.problems
        elif not finished:
            seen = {(problem.severity, problem.where, problem.place, problem.span) for problem in self._problems}
            self._problems += tuple(p for p in stage.problems if (p.severity, p.where, p.place, p.span) not in seen)
        if everything:
            self.checked, self._inherited, self.earlier = True, (), {}
            self._previews = {name: self._previews[name] for name in results if name in self._previews}
        known = {problem.place for problem in self._problems}
        self._inherited = tuple(p for p in self._inherited if p.place not in known and p.where not in stage.results)
        self.stale = False
        self.run = replace(
            before if before and finished else stage,
            results=results,
            blocked={name: cause for name, cause in (blocked | dict(stage.blocked)).items() if name not in results},
            problems=self._problems + self._inherited,
            complete=finished or (everything and not preview),
        )

    def _reuse_if_unchanged(self, preview: Result) -> Result:
        """Returns the sharper figures already on show, if the edit left the first scenarios exactly as they were.

        Otherwise every row's digits would jump to rough values and back at each keystroke.
        """
        before, shown = self._previews.get(preview.name), self.earlier.get(preview.name)
        if not (before and shown) or preview.axes or before.percentiles.tobytes() != preview.percentiles.tobytes():
            return preview
        if (shown.label, shown.unit, shown.event) == (preview.label, preview.unit, preview.event):
            return shown
        return replace(shown, label=preview.label, unit=preview.unit, event=preview.event)


def _part(document: Document, problem: Problem) -> object:
    """Returns the variable, table or other entry that a problem lies in."""
    match problem.place:
        case (str(kind), int(index), *_):
            entries = getattr(document, kind)
            return entries[index] if index < len(entries) else None
    return None

"""Compiles a document in three passes: resolve, check and lower."""

from collections.abc import Callable
from copy import copy

from histprob_desktop.document.model import Document
from histprob_desktop.engine.compiling.check import check
from histprob_desktop.engine.compiling.date_contradictions import refuse_contradiction
from histprob_desktop.engine.compiling.lower import lower
from histprob_desktop.engine.compiling.resolve import resolve
from histprob_desktop.engine.exact_date_limits import chronologies
from histprob_desktop.engine.plan import Plan


def compile_plan(document: Document, pause: Callable[[], None]) -> Plan:
    resolved = resolve(document, pause)
    compiler = lower(resolved, check(resolved, pause), pause)
    compiler.plan.chronologies = chronologies(compiler.plan, {each.name: each.group for each in document.variables})
    refuse_contradiction(document, compiler.plan)
    # The compiler's own plan must not point back at it: collecting old plans as cyclic garbage holds the window.
    plan = copy(compiler.plan)
    plan.compile_target = compiler.target
    return plan

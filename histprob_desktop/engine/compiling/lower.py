"""The third pass: lowers each definition to nodes, after those that it uses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from histprob_desktop.document import model
from histprob_desktop.engine.compiling import observation_lowering
from histprob_desktop.engine.compiling.check import Checked
from histprob_desktop.engine.compiling.column_lowering import compile_column
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.hypothesis_lowering import compile_question
from histprob_desktop.engine.compiling.plan_builder import Compiler
from histprob_desktop.engine.compiling.recurrence_lowering import check_scan_size, compile_cycle
from histprob_desktop.engine.compiling.resolve import Formula, Resolved
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.graph.nodes import Node, Site
from histprob_desktop.engine.plan import BlockedError, Plan, Target
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError


def lower(resolved: Resolved, checked: Checked, pause: Callable[[], None]) -> Compiler:
    """Returns the compiler, which holds the plan and can lower further formulas against it."""
    document, uses = resolved.document, resolved.uses
    compiler = Compiler(document, resolved.names, checked, pause)
    plan, cycles = compiler.plan, []
    plan.uses = {each.name: tuple(used.name for used in uses[each]) for each in uses}
    for members in resolved.order:
        if is_cycle := len(members) > 1 or members[0] in uses[members[0]]:
            cycles.append(members)
        if not _block(plan, members, (name for member in members for name in (member.name, *plan.uses[member.name]))):
            _lower_definitions(compiler, members[::-1], resolved.formulas[members[-1]], is_cycle)
    if cycles:
        check_scan_size(compiler, cycles)
    checked.settle(resolved.names, compiler.probe)
    # A check, a correlation or a recurrence can turn out to be at fault after what uses it has been lowered.
    for members in resolved.order:
        _block(plan, members, (name for member in members for name in plan.uses[member.name]))
    _list_likelihoods(compiler)
    _excuse_unused_columns(compiler, list(uses))
    plan.results = [*(variable.name for variable in document.variables), *document.hypothesis_names]
    # It points back at the compiler, and `target` does not need it.
    del compiler.correlations
    return compiler


def _block(plan: Plan, members: Sequence[Definition], names: Iterable[str]) -> bool:
    """Blocks `members` if any of `names` is blocked, and returns whether one is."""
    if not plan.blocked:
        return False
    cause = next((plan.blocked[name] for name in names if name in plan.blocked), None)
    for member in members if cause is not None else ():
        plan.blocked.setdefault(member.name, cause or "")
    return cause is not None


def _lower_definitions(compiler: Compiler, members: list[Definition], formulas: list[Formula], is_cycle: bool) -> None:
    first = members[0]
    formula_compilers = [] if first.table else [FormulaCompiler(compiler, first.name, *formula) for formula in formulas]
    try:
        if is_cycle:
            compile_cycle(compiler, members)
        elif isinstance(first.item, model.Question):
            _define_posteriors(compiler.plan, first, compile_question(compiler, first, formula_compilers))
        elif isinstance(first.item, model.Observation):
            compiler.define(first, observation_lowering.compile_observation(compiler, formula_compilers))
        elif isinstance(first.item, model.Variable):
            compiler.define(first, compiler.compile_all(formula_compilers)[0])
        elif first.table and first.table.rows:
            compiler.define(first, compile_column(compiler, first))
    except BlockedError as blocked:
        compiler.plan.blocked.setdefault(first.name, blocked.where)
    except UserError as error:
        compiler.names.fail(
            first, error, formula_compilers[0].site if isinstance(first.item, model.Observation) else None
        )
    _block(compiler.plan, members, [first.name])


def _define_posteriors(plan: Plan, question: Definition, posteriors: list[Node]) -> None:
    for hypothesis, node in zip(question.item.hypotheses, posteriors, strict=True):
        name = f"{question.name}.{hypothesis.name}"
        plan.targets[normalise_name(name)] = Target(name, node, question.place, (question.name,), hypothesis.label, "%")
    plan.checks[question.name] = Target(question.name, posteriors[0], question.place, (question.name,))


def _list_likelihoods(compiler: Compiler) -> None:
    """Lists the likelihood terms. A question with an error stops the run if it could revise other beliefs."""
    plan, names = compiler.plan, [each.name for each in compiler.names.observations]
    terms = [plan.targets.pop(normalise_name(name), None) for name in names]
    uncertain = {belief.owner for belief in plan.beliefs}.union(plan.blocked)
    for index, question in enumerate(compiler.document.questions):
        name = question.name
        if name in plan.blocked:
            if question.can_weigh and uncertain.intersection(plan.ancestors([name])) - {name}:
                names.append(name)
        elif (nodes := plan.questions.get(name)) and nodes.weighs:
            names.append(name)
            terms.append(Target(name, nodes.log_marginal, ("questions", index), (name,), question.label))
    plan.unobserved = next((plan.blocked[name] for name in names if name in plan.blocked), "")
    if names and not plan.unobserved:
        plan.likelihoods = [term for term in terms if term]
        observed = bool(compiler.names.observations)
        site = Site("Observations", ("observations",)) if observed else Site("The evidence", ("questions",))
        formula = FormulaCompiler(compiler, site.where, site, "")
        node = formula.node(observation_lowering.SumLogWeights(), [term.node for term in plan.likelihoods])
        plan.observed = Target(site.where, node, site.place, tuple(names))


def _excuse_unused_columns(compiler: Compiler, definitions: list[Definition]) -> None:
    """Makes notices of the errors in cells of columns that the model never uses, as an imported table has many."""
    plan = compiler.plan
    if not plan.problems:
        return
    needed = set(plan.ancestors(each.name for each in definitions if not each.table))
    unused = {(each.place[1], each.place[3]) for each in definitions if each.table and each.name not in needed}
    for index, problem in enumerate(plan.problems):
        match problem.place:
            case ("tables", table, "rows", _, column) if problem.severity == "error" and (table, column) in unused:
                compiler.excused[problem.where] = problem
                plan.problems[index] = replace(problem, severity="notice")

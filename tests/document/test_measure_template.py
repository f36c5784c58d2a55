import pytest
from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.measure_template import add_measure, size_beliefs, targets
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.language.units_of_measure import measures, measures_named, sources

BLANK = Document(settings=Settings(draws=200))


def inserted(document, measure, target):
    return add_measure(document, measures_named(measure)[0], measures_named(target)[0])


def test_every_measure_has_a_source_and_every_source_is_used():
    cited = {key for each in measures() for belief in size_beliefs(each) for key in belief.sources}
    assert cited | {each.source for each in measures()} == set(sources())


def test_every_old_measure_can_be_inserted_in_its_first_and_last_units_without_a_problem():
    document = BLANK
    for measure in measures():
        if not measure.in_pint:
            for target in targets(measure)[0], targets(measure)[-1]:
                document = add_measure(document, measure, target).document
    run = Simulator().run(document)
    assert not run.problems
    assert len(run.results) == len(document.variables) > 70
    assert all(each.sources for each in document.variables)


@pytest.mark.parametrize(
    ("measure", "target", "low", "high"),
    [
        ("modius", "litres", 8.62, 8.75),
        ("quadrantal", "litres", 3 * 8.62, 3 * 8.75),
        ("iugerum", "ha", 0.25182, 0.25268),
        ("Roman mile", "km", 1.4785, 1.481),
        ("aroura", "ha", 0.27353, 0.27563),
        ("artaba", "litres", 8.62 * 10 / 3, 8.75 * 4.5),
        ("stade", "m", 177.42, 198),
        ("talent", "kg", 25.8, 26.22),
        ("talent", "drachmae", 6000, 6000),
        ("sesterce", "denarii", 0.25, 0.25),
        ("mark", "£", 2 / 3, 2 / 3),
        ("Winchester bushel", "litres", 35.239, 35.239),
        ("Tower pound", "grams", 349.91, 349.91),
    ],
)
def test_sizes(measure, target, low, high):
    document, name = inserted(BLANK, measure, target)
    found = Simulator().run(document).results[name].summary()
    assert [found.least, found.greatest] == pytest.approx([low, high], rel=3e-4)


def test_a_system_has_one_belief_even_after_it_is_renamed_and_changed():
    document, _ = inserted(BLANK, "modius", "litres")
    document = replace(document, variables=(replace(document.variables[0], name="size", formula="uniform(8, 9)"),))
    document, sextarius = inserted(document, "sextarius", "litres")
    assert inserted(document, "sextarius", "litres").document is document
    document = edits.add_variable(document, Variable("ratio", f"size / {sextarius}"))
    ratio = Simulator().run(document).results["ratio"].summary()
    assert [ratio.least, ratio.greatest] == pytest.approx([16, 16])


def test_another_variable_in_the_same_unit_is_not_taken_for_the_size():
    oil = Variable("oil_yield", "1.5", unit="litres per modius")
    assert inserted(replace(BLANK, variables=(oil,)), "modius", "litres").name == "litres_per_modius"


def test_inserting_a_measure_mends_the_error_that_names_it():
    given = (Variable("dole", "5", unit="modii"), Variable("jar", "20", unit="litres"))
    (problem,) = Simulator().run(replace(BLANK, variables=(*given, Variable("both", "jar + dole")))).problems
    assert "Insert a measure" in problem.message
    mended = replace(BLANK, variables=(*given, Variable("both", "jar + dole * litres_per_modius", unit="litres")))
    run = Simulator().run(inserted(mended, "modius", "litres").document)
    assert run.results["both"].summary().mean == pytest.approx(20 + 5 * 8.685, abs=0.01)

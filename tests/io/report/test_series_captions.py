import pytest
from msgspec.structs import replace

from histprob_desktop.document.model import Document, Settings
from histprob_desktop.document.stable_population_template import PopulationSpec, add_population
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report import block_types
from histprob_desktop.io.report.section_assembly import compose
from histprob_desktop.task_context import TaskContext


@pytest.mark.parametrize(
    ("series", "ending"),
    [
        ("pyramid", "population, by Age and sexes: means and credible intervals"),
        ("stacked", "population, by Age and sexes: means"),
        ("single", "population, Male, by Age: medians and credible intervals"),
    ],
)
def test_a_caption_says_which_series_and_figures_the_chart_shows(series, ending):
    document = add_population(
        Document(settings=Settings(draws=200)), PopulationSpec("ages", "uniform(20, 30)")
    ).document
    document = replace(document, variables=(document.variables[0], replace(document.variables[1], series=series)))
    blocks = compose(document, Simulator(), TaskContext()).blocks
    picture = next(block for block in blocks if isinstance(block, block_types.Picture))
    assert picture.caption.text.rstrip(".").endswith(ending)

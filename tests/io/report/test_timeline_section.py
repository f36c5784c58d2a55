from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report.block_types import CaptionedTable, Picture
from histprob_desktop.io.report.section_assembly import compose
from histprob_desktop.resource_paths import RESOURCES
from histprob_desktop.task_context import TaskContext


def test_the_example_reports_its_timeline_and_the_published_limits():
    document = load(RESOURCES / "examples" / "kings-and-strata.histprob")
    blocks = compose(document, Simulator(), TaskContext()).blocks
    (picture,) = (each for each in blocks if isinstance(each, Picture) and each.caption.text.startswith("Timeline"))
    assert len(picture.chart.y.categories) == 6
    (table,) = (each.grid for each in blocks if isinstance(each, CaptionedTable) and "timeline" in each.caption.text)
    limits = {row[0]: row[table.heading.index("Possible at all")] for row in table.rows}
    assert limits["Stratum 2 replaces it"] == "1220 CE to 1280 CE" and limits["Stratum 2 burns"] == "1240 CE to 1300 CE"

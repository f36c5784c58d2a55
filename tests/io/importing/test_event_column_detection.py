from histprob_desktop.document import edits
from histprob_desktop.io.importing.event_column_detection import likely_dating, likely_phase_column
from tests.chronology_models import simulated_site, with_calibrated_column


def dating(document):
    return likely_dating(document, document.tables[0])


def test_ages_errors_and_phases_are_found_by_their_headings():
    site = simulated_site(9)
    assert dating(site) == ("radiocarbon", 1, 2, "intcal20") and likely_phase_column(site.tables[0]) == 3


def test_the_curve_of_an_imported_column_is_kept_and_cells_that_differ_are_taken_as_they_stand():
    site = with_calibrated_column(simulated_site(3))
    for number, row in enumerate(site.tables[0].rows):
        site = edits.put(site, ("tables", 0, "rows", number, 4), row[4].replace(")", ', curve="shcal20")'))
        assert dating(site) == (("years", 4, None, "intcal20") if number < 2 else ("radiocarbon", 1, 2, "shcal20"))

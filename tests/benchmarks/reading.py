"""Times the reading of formulas, cells and a large table: `python -m tests.benchmarks.reading`."""

import csv
import random
import tempfile
from pathlib import Path

import xlsxwriter

from histprob_desktop.document.model import Dating
from histprob_desktop.document.period_edits import conventions_of
from histprob_desktop.document.period_presets import adopted, period_lists
from histprob_desktop.io.importing.options_and_preview import ImportOptions
from histprob_desktop.io.importing.table_reading import preview_file
from histprob_desktop.language.date_parser import unread_spellings
from histprob_desktop.language.parser import parse, read_number
from tests.benchmarks.cpu import cpu_time

ROWS = 200_000


def timed(label, work):
    print(f"{label:45}{cpu_time(work):6.2f} s")


def finds():
    chance = random.Random(1)
    yield "id", "site", "dating", "start", "count", "weight"
    for row in range(ROWS):
        start = chance.randint(1, 400)
        dating = f"AD {start}-{start + chance.choice((10, 25, 50, 100))}"
        yield f"F{row}", f"Site {row % 900}", dating, start, chance.randint(1, 50), round(chance.uniform(1, 900), 2)


def main():
    timed("First formula, with the parser's build", lambda: parse("a + b"))
    timed("A sum of 5,000 names", lambda: parse(" + ".join(f"city_{n}" for n in range(5000))))
    cells = [str(row / 4) for row in range(ROWS)]
    timed(f"{ROWS:,} number cells", lambda: list(map(read_number, cells)))
    chance, conventions = random.Random(1), conventions_of(adopted(Dating(), period_lists()[-1].periods))
    forms = "AD {}-{}", "um {} - {} n. Chr.", "entre {} et {} apr. J.-C.", "12 March {} - 3 April {}"
    dates = [chance.choice(forms).format(start := chance.randint(100, 1500), start + n % 400) for n in range(20_000)]
    timed("20,000 different dates in three languages", lambda: unread_spellings(dates, conventions))
    with tempfile.TemporaryDirectory() as folder:
        text, workbook = Path(folder, "finds.csv"), Path(folder, "finds.xlsx")
        with text.open("w", newline="") as file:
            csv.writer(file).writerows(finds())
        with xlsxwriter.Workbook(workbook, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(finds()):
                sheet.write_row(number, 0, row)
        options = ImportOptions(types={"dating": "date"})
        for path in (text, workbook):
            timed(f"{ROWS:,} rows of 6 columns from {path.suffix}", lambda path=path: preview_file(path, options))


if __name__ == "__main__":
    main()

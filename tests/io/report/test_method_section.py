import re

import pytest

from histprob_desktop.cli import main
from histprob_desktop.document.project_files import save
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import model


@pytest.mark.parametrize(("error", "words"), [(5, "importance sampling"), (0.01, "nested R-hat")])
def test_the_method_says_how_the_evidence_was_applied(tmp_path, error, words):
    document = model({"x": "normal(0, 10)"}, observations=[{"formula": f"normal(x, {error})", "value": "3"}])
    save(document, tmp_path / "model.histprob")
    assert main(["report", str(tmp_path / "model.histprob"), "-o", str(tmp_path / "report.html")]) == 0
    text, run = (tmp_path / "report.html").read_text(encoding="utf-8"), Simulator().run(document)
    assert words in text
    stated = re.search(r"effective sample size[^.]* is about ([\d,]+)", text)[1]
    assert int(stated.replace(",", "")) == pytest.approx(run.effective, rel=0.05)
    assert f"log marginal likelihood is −{-run.log_evidence:.1f}." in text

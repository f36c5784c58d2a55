"""Models to publish, and the text of what was written."""

import json
from html.parser import HTMLParser

import docx
from docx.oxml.ns import qn
from pypdf import PdfReader

from histprob_desktop.document.project_files import load

TRICKY = "=1+1 <i>x</i> R&D $x$ {{7*7}} Ἀθῆναι İznik"


def project(folder, **parts):
    """The file's path and its document."""
    path = folder / "model.histprob"
    settings = {"draws": 4000} | parts.pop("settings", {})
    path.write_text(json.dumps({"format": "histprob", "version": 1, "settings": settings} | parts), encoding="utf-8")
    return path, load(path)


def variables(**formulas):
    return [{"name": name, "formula": formula} for name, formula in formulas.items()]


def everything():
    """The parts of a model that has one of each thing, and the distinct tricky text that each text field holds."""
    texts = []

    def text():
        texts.append(f"{TRICKY} no{len(texts)}.")
        return texts[-1]

    def grounds():
        return {"rationale": text(), "sources": [text()]}

    def named():
        return {"label": text(), **grounds()}

    published = [{"by": text(), "value": "61M"}, {"by": text(), "low": "59M", "high": "72M"}]
    parts = {
        "title": text(),
        "notes": text(),
        "author": text(),
        "variables": [
            {"name": "people", "formula": "pert(40M, 65M, 100M)", "published": published, "group": text(), **named()},
            {"name": "income", "formula": "either(60%: lognormal(p10=200, p90=380), 40%: pert(150, 200, 300))"},
            {"name": "gdp", "formula": "people * income * will.genuine", "output": True, "unit": text(), **named()},
            {"name": "war", "formula": "chance(30%)"},
            {"name": "harvest", "formula": "normal(1, 0.1, each=period)"},
            {"name": "souls", "formula": "sites.size * pert(1, 2, 4)", "output": True},
            {"name": "pots", "formula": "tally(period, sites.dating) * harvest", "output": True},
        ],
        "axes": [{"name": "period", "from": "100 BCE", "to": "100 CE", "step": 50, "label": text()}],
        "tables": [
            {
                "name": "sites",
                "key": "site",
                "columns": [
                    {"name": "site", "type": "text"},
                    {"name": "size", "unit": text(), **named()},
                    {"name": "dating", "type": "date"},
                ],
                "rows": [
                    [text(), "pert(1, 2, 5)", "Early"],
                    ["Veii", "pert(2, 3, 9)", "1st c. AD"],
                    ["Ostia", "4", ""],
                ],
                **named(),
            }
        ],
        "dating": {"periods": [{"name": "Early", "dates": "80-20 BC", **grounds()}, {"name": text(), "dates": ""}]},
        "correlations": [
            {"a": "people", "b": "income", "rank": 0.3, **grounds()},
            {"within": "sites.size", "rank": 0.5},
        ],
        "variants": [{"name": text(), "formulas": {"people": "pert(60M, 85M, 110M)"}, **grounds()}],
        "questions": [
            {
                "name": "will",
                "hypotheses": [{"name": "genuine", **named()}, {"name": "forged"}],
                "evidence": [
                    {"group": text(), "likelihoods": {"genuine": "0.9", "forged": "pert(0.2, 0.3, 0.5)"}, **named()}
                ],
                **named(),
            }
        ],
        "observations": [{"formula": "people > 50M", **named()}, {"formula": "normal(people, 20M)", "value": "61M"}],
        "figures": [{"name": "Kept", "targets": ["income"], "caption": text(), "title": TRICKY, "greyscale": True}],
    }
    return parts, texts


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.rows, self.tags = "", [], []
        self._in_cell = False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data


def squeezed(text):
    """Without white space, which each format lays out in its own way."""
    return "".join(text.split())


def text_of(path):
    if path.suffix == ".html":
        return squeezed(Page(path.read_text(encoding="utf-8")).text)
    if path.suffix == ".docx":
        return squeezed("".join(each.text or "" for each in docx.Document(path).element.iter(qn("w:t"))))
    return squeezed("".join(page.extract_text() for page in PdfReader(path).pages))

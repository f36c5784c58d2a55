import json
import random
import re

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from histprob_desktop.document import model, validation
from histprob_desktop.document.model import Column, Correlation, Document, Figure, Settings, Table, Variable
from histprob_desktop.document.project_files import dumps, encode, load, loads, save
from histprob_desktop.problems import UserError


def project(members: str) -> str:
    return '{"format": "histprob", "version": 1, ' + members + "}"


def table(rows: str) -> str:
    return project('"tables": [{"name": "t", "columns": [{"name": "a"}, {"name": "b"}], "rows": ' + rows + "}]")


def test_only_format_and_version_are_required():
    assert loads('{"version": 1, "format": "histprob"}') == Document()


def test_format_1_is_written_back_byte_for_byte(format_1, full):
    assert dumps(full) == format_1.read_text("utf-8")


def test_format_1_uses_every_field(full):
    used = set()

    def visit(node):
        if isinstance(node, msgspec.Struct):
            for field in msgspec.structs.fields(node):
                value = getattr(node, field.name)
                if value != field.default and value != {}:
                    used.add((type(node).__name__, field.name))
                visit(value)
        elif isinstance(node, tuple):
            for item in node:
                visit(item)

    visit(full)
    kinds = {getattr(model, name) for name, _ in used}
    assert len(kinds) == 19
    missing = {(kind.__name__, name) for kind in kinds for name in kind.__struct_fields__} - used
    assert missing == {("Settings", "until_stable")}


def test_numbers_stand_for_formulas_with_every_digit():
    document = loads(
        project(
            '"variables": [{"name": "a", "formula": 12345678901234567890123, "published": [{"value": 1.50}]}],'
            '"variants": [{"name": "v", "formulas": {"a": -2e-7}}], "settings": {"draws": 5e4},'
            '"axes": [{"name": "i", "from": 1, "to": 9, "step": 2}], "observations": [{"formula": "a", "value": 3}],'
            '"questions": [{"name": "q", "hypotheses": [{"name": "h", "prior": 2}],'
            '"evidence": [{"count": 3, "likelihoods": {"h": 0.5}}]}]'
        )
    )
    assert document.variables[0].formula == "12345678901234567890123"
    assert type(document.variables[0].formula) is str
    assert document.variables[0].published[0].value == "1.50"
    assert document.variants[0].formulas == {"a": "-2e-7"}
    assert document.axes[0] == model.Axis("i", "1", "9", "2")
    assert document.questions[0].evidence[0] == model.Evidence(count="3", likelihoods={"h": "0.5"})
    assert document.settings.draws == 50_000
    assert loads(table("[[0, null]]")).tables[0].rows == (("0", ""),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_notepad_saves(full, tmp_path, encoding):
    path = tmp_path / "edited.histprob"
    path.write_bytes(dumps(full).replace("\n", "\r\n").encode(encoding))
    assert load(path) == full


def test_mistakes_in_the_model_still_open():
    document = Document(
        variables=(Variable("a", "1 +"), Variable("A", "b"), Variable("not a name")),
        correlations=(Correlation("a", "nothing", rank=2), Correlation("a", "b", rank=0)),
    )
    assert loads(dumps(document)) == document


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\0" * 64, "is empty"),
        ("[1]", "not a HistProb project"),
        ('{"title": "x"}', "not a HistProb project"),
        (b"PK\x03\x04\xff\xfe\x80", "import it as a table"),
        ('{"format": "histprob"}', "does not give its “version”"),
        ('{"format": "histprob", "version": 2, "novelty": 1}', "newer HistProb"),
        ('{"format": "histprob", "version": 0}', "no version 0"),
        ('{"format": "histprob", "version": true}', "whole number, not true"),
        ('{"format": "histprob",\n"version": 1,\n"title": "Rom', "line 3, column 10: it stops short"),
        (project('"title": "a" "notes": "b"'), "a comma or a closing bracket is missing"),
        (project('"title": "a",'), "comma before the closing bracket"),
        (project('"title": “a”'), "straight double quotes"),
        (project('\n<<<<<<< ours\n"title": "a"'), "unfinished merge"),
        (project('"title": "a"') + "{}", "follows the end"),
        (project('\n"title": "é"').encode("cp1252"), "Line 2 is not UTF-8"),
        pytest.param(project('"notes": ' + "[" * 1_000_000), "nested too deeply", id="a million brackets"),
        (project('"rounds": [{"name": "r", "model": {' * 99 + "}}]" * 99), "nested too deeply"),
        (project('"corelations": []'), "“corelations” is not known. Did you mean “correlations”?"),
        (project('"version": 1'), "“version” is given twice"),
        (project('"variables": [{"name": "a", "formula": "1", "formula": "2"}]'), "entry 1 (“a”): the key “formula”"),
        (project('"variants": [{"name": "v", "formulas": {"a": 1, "a": 2}}]'), "“a” is given twice"),
        (project('"variables": [{"formula": "1"}]'), "variables › entry 1: “name” is missing"),
        (project('"variables": {"a": "1"}'), "must be a list"),
        (project('"variables": [{"name": 5}]'), "name: this must be text in double quotes, not 5"),
        (project('"variables": [{"name": "a", "formula": true}]'), "not true"),
        (project('"variables": [{"name": "a", "formula": null}]'), "not null"),
        (project('"variables": [{"name": "a", "output": "yes"}]'), "true or false"),
        (project('"correlations": [{"a": "x", "b": "y"}]'), "“rank” is missing"),
        (project('"correlations": [{"a": "x", "b": "y", "rank": NaN}]'), "a number, not NaN"),
        (project('"settings": {"sampling": "sobol"}'), "“latin” or “random”"),
        (project('"settings": {"draws": 0}'), "from 10 to 20,000,000"),
        (project('"settings": {"draws": 1e12}'), "from 10 to 20,000,000"),
        (project('"settings": {"draws": 100.5}'), "whole number"),
        (project('"settings": {"seed": -1}'), "“seed” must be"),
        (project('"settings": {"seed": ' + "9" * 5000 + "}"), "far too large"),
        (project('"settings": {"interval": 95}'), "0.95 for 95%"),
        (project('"dating": {"early": [0]}'), "2 entries"),
        (project('"rounds": [{"name": "r", "model": {"settings": {"draws": 1}}}]'), "In the round “r”"),
        (table('[["1", "2"], ["1"]]'), "Row 2 of the table “t” has too few cells"),
        (table('[["1", ["2"]]]'), "(“t”) › row 1 › cell 2"),
        (table('["12"]'), "row 1: this must be a list"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_refusals_give_place_and_cause(content, message, tmp_path):
    path = tmp_path / "bad.histprob"
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(content)
    with pytest.raises(UserError, match=re.escape(message)) as caught:
        load(path)
    assert "bad.histprob" in caught.value.message
    assert path.read_bytes() == content


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(UserError, match="no such file"):
        load(tmp_path / "absent.histprob")
    with pytest.raises(UserError, match="a folder"):
        load(tmp_path)


def test_size_limit_holds_for_reading_and_writing(tmp_path, monkeypatch, full, format_1):
    monkeypatch.setattr(validation, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UserError, match="at most"):
        load(format_1)
    with pytest.raises(UserError, match="at most"):
        save(full, tmp_path / "large.histprob")
    assert not list(tmp_path.iterdir())


def test_a_file_that_would_not_open_is_not_written():
    with pytest.raises(UserError, match="too many cells"):
        dumps(Document(tables=(Table("t", rows=(("1",),)),)))


def test_one_row_a_line_and_the_name_first():
    text = dumps(Document(tables=(Table("t", columns=(Column("a"),), rows=(("é",), ("x\ny",)), rationale="r"),)))
    assert '\n        ["é"],\n        ["x\\ny"]\n' in text
    assert list(json.loads(text)["tables"][0]) == ["name", "columns", "rationale", "rows"]


def test_numbers_from_numpy_and_endless_options():
    options = {"log": np.True_, "top": float("inf"), "bins": np.int64(3)}
    document = Document(settings=Settings(seed=np.int64(5)), figures=(Figure(options=options),))
    assert loads(dumps(document)) == document


def test_half_a_surrogate_pair_does_not_stop_a_save():
    assert loads(encode(Document(title="caf\udce9 \\ud800 𐀀"))).title == "caf\ufffd \\ud800 𐀀"
    assert loads(project(r'"title": "\ud800\udc00"')).title == "𐀀"


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text(), st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_any_text_and_number_reopen_equal(first, second, number):
    document = Document(
        title=first,
        variables=(Variable(first, second, sources=(second,)),),
        correlations=(Correlation(first, second, rank=number),),
        variants=(model.Variant(second, {first: second}),),
        tables=(Table(first, columns=(Column(second),), rows=((first,), (second,))),),
        figures=(Figure(options={first: second, "number": number}),),
    )
    document = msgspec.structs.replace(document, rounds=(model.Round(first, document),))
    assert loads(encode(document)) == document


def opens_or_explains(content) -> bool:
    try:
        document = loads(content)
    except UserError as mistake:
        assert 20 < len(mistake.message) < 600
        return False
    assert loads(encode(document)) == document
    return True


def test_fuzzed_bytes(format_1):
    chance, original = random.Random(1), format_1.read_bytes()
    opened = 0
    for _ in range(1000):
        content = bytearray(original)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            junk = chance.choice([b"", chance.randbytes(2), bytes([chance.choice(b'{}[]",:\\0-e')]), b"\\ud800"])
            content[at : at + chance.choice([0, 1, 40])] = junk
        opened += opens_or_explains(bytes(content))
    assert 0 < opened < 1000


def test_every_value_swapped_for_every_type(format_1):
    top = json.loads(format_1.read_bytes())
    outcomes = set()

    def visit(node):
        for key in list(node) if isinstance(node, dict) else range(min(len(node), 1)):
            kept = node[key]
            for node[key] in (None, True, -1.5, 1e999, "x", [], [[]], {}):
                outcomes.add(opens_or_explains(json.dumps(top)))
            node[key] = kept
            if isinstance(kept, dict | list):
                visit(kept)

    visit(top)
    assert outcomes == {True, False}

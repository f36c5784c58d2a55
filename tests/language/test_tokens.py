import pytest

from histprob_desktop.language.tokens import call_at, is_name, name_from, quoted, rename, tokens, unquoted


def test_kinds_in_a_broken_formula():
    found = tokens('f(p=2 million, t.c) and x @ # note\n"open')
    assert [token.kind for token in found if token.kind != "punctuation"] == [
        *["function", "parameter", "number", "name", "member", "keyword", "name", "error", "comment", "error"]
    ]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("pert(1, |", ("pert", 1, None)),
        ("Pert(1, max(2, 3), x[1, |", ("pert", 2, None)),
        ("f(g(sd=|))", ("g", 0, "sd")),
        ('f(",", (1 + |', ("f", 1, None)),
        ("f(1)|", None),
    ],
)
def test_call_at(text, call):
    found = call_at(text.replace("|", ""), text.index("|"))
    assert (found and found[:3]) == call


def test_rename_touches_only_the_name():
    assert rename('M + m(m=m, "m", t.m, 5 m) + m.x * ( # m', "m", "n") == 'n + m(m=n, "m", t.m, 5 m) + n.x * ( # m'


def test_rename_member():
    assert rename("T.Area + area + u.area + t.", "t.area", "t.size") == "T.size + area + u.area + t."


@pytest.mark.parametrize(
    ("heading", "name"),
    [("Start date", "Start_date"), (" Größe (m) ", "Größe_m"), ("1800", "_1800"), ("or", "_or"), ("गाँव", "गाँव")],
)
def test_name_from(heading, name):
    assert name_from(heading) == name
    assert is_name(name)


def test_quoting():
    assert unquoted(quoted('say "a"')) == 'say "a"'

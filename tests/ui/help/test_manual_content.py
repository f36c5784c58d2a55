import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QWidget

import histprob_desktop.ui
from histprob_desktop.resource_paths import DOCS
from histprob_desktop.ui import theme
from histprob_desktop.ui.help import manual_content
from histprob_desktop.ui.help.manual_window import HelpViewer, show_help

WRITTEN = sorted(path.stem for path in DOCS.glob("*.md"))


@pytest.fixture
def viewer():
    parent = QWidget()
    yield show_help("figures", parent)
    parent.deleteLater()


def shown(viewer):
    return viewer.page.toPlainText()


@pytest.mark.parametrize("page", WRITTEN)
def test_every_link_and_picture_leads_somewhere_in_the_manual(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", manual_content.source(page), flags=re.DOTALL)
    for _, target in manual_content.LINK.findall(prose):
        name, _, anchor = target.partition("#")
        if target.startswith("https://"):
            continue
        assert ".." not in name and (DOCS / (name or f"{page}.md")).is_file(), target
        if anchor:
            headings = [section.heading for section in manual_content.sections(name.removesuffix(".md") or page)]
            assert anchor in map(manual_content.anchor, headings), target


def test_the_contents_list_every_page_but_those_for_developers():
    assert sorted([*manual_content.pages(), "architecture", "building", "performance", "reliability"]) == WRITTEN


def test_search_keeps_to_the_manual():
    assert "squigglepy" in manual_content.source("performance")
    assert manual_content.search("squigglepy") == []


def test_every_page_that_the_window_asks_for_exists():
    code = "".join(path.read_text(encoding="utf-8") for path in Path(histprob_desktop.ui.__file__).parent.rglob("*.py"))
    asked = set(re.findall(r'(?:help_page ?= ?|"help_page", |show_help(?:"\))?\()"([\w-]+)["#]', code))
    assert len(asked) > 8
    assert asked <= set(manual_content.pages())


def test_every_path_from_the_menu_bar_exists(window):
    def plain(text):
        return re.sub(r"&|…$|( \(|\t).*", "", text)

    menus = {
        plain(top.text()): {plain(one.text()) for one in top.menu().actions()} for top in window.menuBar().actions()
    }
    prose = " ".join(" ".join(map(manual_content.source, manual_content.pages())).split())
    paths = re.findall(rf"\*\*({'|'.join(menus)}) → ([^*]+)\*\*", prose)
    assert len(paths) > 30
    assert [(menu, entry) for menu, entry in paths if entry not in menus[menu]] == []


def test_f1_opens_the_page_for_the_panel(window, press):
    window.show_panel("Correlations").setFocus()
    press(Qt.Key.Key_F1)
    viewer = window.findChild(HelpViewer)
    assert viewer.address == "interdependence"
    assert show_help("tutorial", window) is viewer


def test_links_lead_on_and_back_returns_to_the_same_place(viewer):
    bar = viewer.page.verticalScrollBar()
    viewer.page.scroll_to(120)
    viewer.page.anchorClicked.emit(QUrl("functions.md#tally"))
    assert shown(viewer).startswith("Function reference")
    assert viewer.page.viewport().rect().contains(viewer.page.cursorRect(viewer.page.document().find("tally(period")))
    assert viewer.contents.currentItem().text() == "Function reference"
    viewer.back.click()
    assert (viewer.address, bar.value(), viewer.back.isEnabled()) == ("figures", 120, False)
    viewer.forward.click()
    assert viewer.address == "functions#tally"


def test_the_contents_work_by_keyboard(qtbot, viewer):
    viewer.contents.setCurrentRow(0)
    qtbot.keyClick(viewer.contents, Qt.Key.Key_Down)
    assert viewer.address == "tutorial"


def test_search_lists_sections_and_enter_opens_the_best(qtbot, viewer):
    qtbot.keyClicks(viewer.search, "Pareto")
    qtbot.waitUntil(lambda: shown(viewer).startswith("Search for “Pareto”"))
    assert "Function reference › pareto" in shown(viewer)
    qtbot.keyClick(viewer.search, Qt.Key.Key_Return)
    assert viewer.address == "functions#pareto"


def test_a_query_stays_text(viewer):
    viewer.open("?<i>*zzz*</i> #R&D")
    assert shown(viewer).startswith("Search for “<i>*zzz*</i> #R&D”\nNo page has")


def test_links_follow_the_theme(viewer):
    viewer.open("index")
    theme.set_mode("dark")
    try:
        assert theme.DARK.accent in viewer.page.toHtml()
    finally:
        theme.set_mode("light")


def test_without_the_contents_the_window_is_narrow_and_pictures_fit(qtbot, viewer):
    viewer.open("tutorial")
    viewer.listing.click()
    qtbot.waitUntil(lambda: viewer.page.width() < 480 and not viewer.contents.isVisible())
    assert viewer.page.document().size().width() <= viewer.page.viewport().width()

from histprob_desktop.ui.widgets.labels import ElidedLabel


def test_a_long_title_loses_only_whole_words(qtbot):
    title = "Probability after 50 items judged with error"
    label = ElidedLabel()
    qtbot.addWidget(label)
    label.setText(title)
    full = label.fontMetrics().horizontalAdvance(title)
    for width in range(2 * full // 3, full - 2, 3):
        label.resize(width, 20)
        assert "…" in label.shown_text()
        assert set(label.shown_text().split()) <= {*title.split(), "…"}
    label.resize(2 * full, 20)
    assert label.shown_text() == title

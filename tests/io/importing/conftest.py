import pytest

from histprob_desktop.io.importing.options_and_preview import ImportOptions
from histprob_desktop.io.importing.table_reading import preview_file


@pytest.fixture
def read(tmp_path):
    def preview(content, **options):
        path = tmp_path / "my finds.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return preview_file(path, ImportOptions(**options))

    return preview


@pytest.fixture
def answers(read):
    """The tables that each answer to a file's only question gives."""

    def tables(content, **options):
        (question,) = read(content, **options).questions
        previews = [read(content, **options | {question.option: value}) for _, value in question.choices]
        assert not any(preview.questions for preview in previews)
        return [preview.table for preview in previews]

    return tables

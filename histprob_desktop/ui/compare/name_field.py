"""Provides the field for the name of a variant or a round."""

from histprob_desktop.document import edits
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place
from histprob_desktop.ui.widgets.bound_fields import RenameField


class VersionNameField(RenameField):
    """Renames a variant or a round."""

    def rename(self, place: Place, old: str, typed: str) -> None:
        document, (section, index) = self._workspace.document, place
        others = (item.name for at, item in enumerate(getattr(document, str(section))) if at != index)
        if typed and normalise_name(typed) not in map(normalise_name, others):
            self._workspace.edit(f"Rename {old}", edits.retitle(document, place, typed))
        else:
            self._workspace.announce(f"Each {str(section)[:-1]} needs a name of its own.")

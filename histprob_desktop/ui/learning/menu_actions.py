"""Lists the dialogs that learn from data, for the menus that offer them."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from histprob_desktop.ui.widgets.lazy_loading import run_command
from histprob_desktop.ui.widgets.menu_actions import add_action
from histprob_desktop.ui.workspace import Workspace

_DIALOGS = {
    "Fit a &trend…": "regression_dialogs:fit_trend",
    "&Learn a belief from a column…": "regression_dialogs:learn_from_column",
    "&Reconcile estimates…": "reconcile_dialog:ReconcileDialog",
    "&How many were there?…": "unseen_total_dialog:CountingDialog",
}


def add_learning_actions(menu: QMenu, workspace: Workspace, parent: QWidget) -> None:
    for title, name in _DIALOGS.items():
        command = partial(run_command, f"learning.{name}", workspace, parent)
        add_action(menu, title, command).setObjectName(name.partition(":")[2])

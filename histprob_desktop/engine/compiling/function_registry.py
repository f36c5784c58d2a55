"""Registers every function that is not a family of distributions."""

from dataclasses import replace

from histprob_desktop.engine.compiling.axis_functions import AXIS_FUNCTIONS
from histprob_desktop.engine.compiling.date_lowering import DATED
from histprob_desktop.engine.compiling.elementwise_functions import ELEMENTWISE_FUNCTIONS
from histprob_desktop.engine.compiling.empty_cell_functions import GAP_FUNCTIONS
from histprob_desktop.engine.compiling.life_table_functions import LIFE_TABLE_FUNCTIONS
from histprob_desktop.engine.compiling.period_count_functions import PERIOD_COUNTS
from histprob_desktop.engine.compiling.resampling_functions import COLUMN_DRAWS
from histprob_desktop.engine.compiling.row_statistics import ROW_STATISTICS
from histprob_desktop.engine.compiling.text_functions import CONTAINS
from histprob_desktop.engine.compiling.unit_conversion_function import CONVERT

_TABLE_FUNCTIONS = (*ROW_STATISTICS, *GAP_FUNCTIONS, CONTAINS, *COLUMN_DRAWS, *PERIOD_COUNTS, DATED)
FUNCTIONS = {
    function.name: function
    for function in (*ELEMENTWISE_FUNCTIONS, CONVERT, *AXIS_FUNCTIONS, *_TABLE_FUNCTIONS, *LIFE_TABLE_FUNCTIONS)
}

# For each group of functions, the parameters whose unit the result has. A function in neither table is not checked.
_KEEP_UNITS = {
    "abs round floor ceil sum mean lowest highest cumulative median quantile sd": "x",
    "if": "then otherwise",
    "min max": "a …",
    "clamp": "x lo hi",
    "interpolate": "…",
    "lookup": "to outside",
    "evolve": "first next",
    "previous": "x before",
    "resample": "column",
    "fill": "cells value",
    "tally in_use": "weight",
}
_RESULT_UNITS = {
    "year": "earliest latest dated",
    "years": "years_left",
    "%": "survivors age_share "
    "exp expm1 logistic majority pi sin cos decibels shares proportion gini top_share lorenz known contains",
}
"""What a result's unit is, whatever the arguments. "%" stands for any pure number."""
for _names, _parameters in _KEEP_UNITS.items():
    FUNCTIONS |= {name: replace(FUNCTIONS[name], keeps_unit_of=tuple(_parameters.split())) for name in _names.split()}
for _unit, _names in _RESULT_UNITS.items():
    FUNCTIONS |= {name: replace(FUNCTIONS[name], unit=_unit) for name in _names.split()}

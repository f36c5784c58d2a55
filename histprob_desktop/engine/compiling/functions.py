"""Every function that is not a family of distributions."""

from histprob_desktop.engine.compiling.axis_functions import AXIS_FUNCTIONS
from histprob_desktop.engine.compiling.column_draws import COLUMN_DRAWS
from histprob_desktop.engine.compiling.plain_functions import PLAIN
from histprob_desktop.engine.compiling.tally import TALLY

FUNCTIONS = {function.name: function for function in (*PLAIN, *AXIS_FUNCTIONS, *COLUMN_DRAWS, TALLY)}

"""Lists the signature of every function and family, for completion, hints and the reference page."""

from collections import ChainMap
from collections.abc import Mapping

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.engine.compiling.function_registry import FUNCTIONS
from histprob_desktop.language.signature_record import Signature

SIGNATURES: Mapping[str, Signature] = ChainMap(FUNCTIONS, FAMILIES)  # type: ignore[arg-type]

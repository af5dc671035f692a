"""MUFIN (Budikova, Batko and Zezula, 2011): concepts from the keywords of similar photos."""

from photolore.methods.base import Method
from photolore.methods.mufin.model import Mufin
from photolore.methods.mufin.options import MufinOptions

METHOD = Method("mufin", 1, MufinOptions, None, Mufin)

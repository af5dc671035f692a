"""MUFIN (Budikova, Batko and Zezula, 2011): concepts from the keywords of similar photos."""

from photolore.methods.base import Method
from photolore.methods.mufin.model import Mufin
from photolore.methods.mufin.options import Options

METHOD = Method("mufin", 1, Options, None, Mufin)

"""The method of Manzato, "The Participation of IntermidiaLab at the ImageCLEF 2012 Photo
Annotation Task". docs/manzato.md says what was chosen where the paper is silent."""

from photolore.methods.base import Method
from photolore.methods.manzato.model import ManzatoModel
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.tally import TALLY

METHOD = Method("manzato", 1, ManzatoOptions, TALLY, ManzatoModel)

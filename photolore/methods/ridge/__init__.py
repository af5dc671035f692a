"""`ridge`: ridge regression on co-occurrence tables, from a prior, with calibrated scores."""

from photolore.methods.base import Method
from photolore.methods.ridge.building import VERSION, build
from photolore.methods.ridge.options import RidgeOptions
from photolore.methods.ridge.tables import TALLY

METHOD = Method("ridge", VERSION, RidgeOptions, TALLY, build)

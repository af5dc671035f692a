"""The settings that decide what an annotation holds."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

DEFAULT_ERASE_WITHIN = 3600
DEFAULT_METHOD = "ridge"
DEFAULT_VOCABULARY = "everyday"
DEFAULT_IMAGE_MODEL = "facebook/dinov2-small"
DEFAULT_SAMPLE = 20_000


class Settings(Struct, frozen=True, kw_only=True):
    """How to annotate. The same for Kafka, files, HTTP and Python."""

    method: str = DEFAULT_METHOD
    options: Mapping[str, Any] = {}
    """The method's own parameters, by name. Text is converted, so `"0.5"` is fine."""
    thresholds: Mapping[str, float] = {}
    """By concept id: the score from which a concept is given. `"*"` stands for all others."""
    precision: float | None = None
    """Set each concept's threshold so that this share of its annotations is right."""
    deny: tuple[str, ...] = ()
    """Concept ids that are never output."""
    all_scores: bool = False
    explain: bool = False
    language: str | None = None
    """A language code such as `fr`, in which each concept is given a `name`."""
    images: str | None = None
    """The folder or URL prefix below which images are read. With none, no image is opened."""
    image_model: str = DEFAULT_IMAGE_MODEL
    sample: int = DEFAULT_SAMPLE
    """The most uploads that a worker keeps in its sample."""

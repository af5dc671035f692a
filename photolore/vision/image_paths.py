"""The rule that an event's `image` leads to nothing outside the image root."""

import re
from urllib.parse import SplitResult, quote, unquote, urlsplit

from photolore.vision.limits import ImageError

_MAX_PATH_CHARACTERS = 2048
_MAX_DECODINGS = 4
# A start that is absolute, a drive or a URL; a step up, as any server might read one; a control.
_ESCAPE = re.compile(r"^[/\\]|^[a-zA-Z]:[/\\]|://|(^|[/\\])\.\.\s*($|[/\\;?#])|[\x00-\x1f]")
OUTSIDE = "the image's path or URL must stay below the image root"
_MAX_QUERY_CHARACTERS = 8000
_PORTS = {"http": 80, "https": 443}
_AS_TYPED = "%/?:@!$&'()*+,;=[]"


def parts_of(image: str) -> list[str]:
    """The steps of an event's `image`, none of which can lead upwards."""
    if len(image) > _MAX_PATH_CHARACTERS:
        raise ImageError(f"the image's path is past the limit of {_MAX_PATH_CHARACTERS} characters")
    parts = [part for part in image.split("/") if part not in ("", ".")]
    decoded = image
    for _ in range(_MAX_DECODINGS):  # each proxy on the way to a store may decode once more
        if not parts or _ESCAPE.search(decoded):
            break
        if unquote(decoded) == decoded:
            return parts
        decoded = unquote(decoded)
    raise ImageError(OUTSIDE)


def below_url(root: str, image: str) -> tuple[str, str]:
    """Of an HTTP URL: its path from the root on, and its query. Both stay as they are spelt, as a
    signature covers that."""
    try:
        above, url = urlsplit(root), urlsplit(image)
        start, steps = above.path.rstrip("/").split("/"), url.path.split("/")
        is_below = _server(url) == _server(above) and all(
            unquote(ours) == unquote(theirs) for ours, theirs in zip(start, steps, strict=False)
        )
        path, query = quote("/".join(steps[len(start) :]), _AS_TYPED), quote(url.query, _AS_TYPED)
    except ValueError:
        raise ImageError(OUTSIDE) from None
    if not is_below:
        raise ImageError(OUTSIDE)
    parts_of(path)
    if len(query) > _MAX_QUERY_CHARACTERS:
        raise ImageError(
            f"the image's query is past the limit of {_MAX_QUERY_CHARACTERS} characters"
        )
    return path, query


def _server(url: SplitResult) -> tuple[str, str | None, int | None]:
    return url.scheme, url.hostname, url.port or _PORTS.get(url.scheme)

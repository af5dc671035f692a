"""Captions that cameras and programs write by themselves, and that say nothing of the photo."""

import re

_MAKER = (
    "agfa|benq|canon|casio|fujifilm|ge|hp|kodak|konica|konica minolta|kyocera|minolta|nikon"
    "|olympus|om system|panasonic|pentax|ricoh|samsung|sanyo|sony|toshiba|vivitar"
)
_CAPTION = re.compile(
    rf"(?:{_MAKER}) (?:digital (?:still )?camera|camera pictures|dsc|csc)"
    r"|(?-i:DIGITAL (?:STILL )?CAMERA|Digital (?:Still ?)?Camera)"
    r"|<(?:digimax|kenox|samsung|vluu)\b[^<>]*>"
    r"|exif_jpeg_\w+|dcim[\\/]?\d{3}\w+(?:[\\/]\S*)?|maker:\w,date:.*"
    r"|(?-i:default|bty|cof|dav|edf|fbt|mde|nor|oznor|ptr|rpt|sdr)"  # a phone's shooting modes
    r"|my beautiful picture|lead technologies inc\. v[\d.]+"
    r"|created with (?:the )?gimp(?: on a mac)?|processed with vsco(?:cam)?(?: with .+ presets?)?",
    re.IGNORECASE,
)
_LONGEST = 200


def is_camera_caption(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_CAPTION.fullmatch(text.strip()))

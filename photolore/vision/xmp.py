"""The values in an XMP packet, whether embedded in an image or in a sidecar."""

from collections import defaultdict

from defusedxml import ElementTree

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# Writers choose their own prefixes, so properties are known by namespace.
_PREFIXES = {
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://cipa.jp/exif/1.0/": "exif",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/lightroom/1.0/": "lr",
    "http://www.digikam.org/ns/1.0/": "digiKam",
    "http://ns.microsoft.com/photo/1.0/": "MicrosoftPhoto",
    "http://ns.microsoft.com/photo/1.0": "MicrosoftPhoto",
}

Xmp = dict[str, list[str]]


def read_xmp(packet: bytes | str) -> Xmp:
    """Values by names such as `dc:subject`; a structure's fields as `exif:Flash/exif:Fired`.

    Raises ValueError or SyntaxError for XML that is damaged or that defines entities.
    """
    if isinstance(packet, str):
        packet = packet.encode()
    values: Xmp = defaultdict(list)
    document = ElementTree.fromstring(unpadded(packet))
    for description in next(document.iter(f"{_RDF}RDF"), ()):
        for key, text in description.attrib.items():
            values[_name(key)].append(text)
        for element in description:
            name = _name(element.tag)
            items = element.findall(f"*/{_RDF}li") or [element]
            items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
            values[name] += [item.text for item in items if item.text and item.text.strip()]
            for part in element.iter():
                for key, text in [*part.attrib.items(), (part.tag, part.text or "")]:
                    values[f"{name}/{_name(key)}"].append(text)
    return {name: texts for name, texts in values.items() if texts}


def unpadded(packet: bytes) -> bytes:
    """Writers pad a packet with zeros, but in UTF-16 those are half of the last character."""
    return packet if b"\0" in packet[:4] else packet.rstrip(b"\0 \r\n\t")


def namespace_of(prefix: str) -> str:
    return next(namespace for namespace, known in _PREFIXES.items() if known == prefix)


def _name(qualified: str) -> str:
    namespace, _, name = qualified.lstrip("{").rpartition("}")
    return f"{_PREFIXES.get(namespace, '?')}:{name}"

"""Counting faces, with the frontal-face cascade that OpenCV ships. Nobody is recognised."""

from math import sqrt
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
import numpy as np
from PIL import Image

# The cascade finds faces from 20 pixels up, and its cost grows with the picture's area.
_MAX_PIXELS = 128 * 128
_SCALE_STEP = 1.2
_AGREEING_WINDOWS = 2
_CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"


class FaceCounter:
    """Safe to call from many threads: each borrows a cascade, as one cannot be shared."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[cv2.CascadeClassifier] = SimpleQueue()

    def count(self, picture: Image.Image) -> int:
        grey = picture.convert("L")
        long_side = max(grey.size) * sqrt(_MAX_PIXELS / (grey.width * grey.height))
        grey.thumbnail((long_side, long_side), Image.Resampling.BILINEAR)
        try:
            cascade = self._idle.get_nowait()
        except Empty:
            cascade = cv2.CascadeClassifier(str(_CASCADE))
        faces = cascade.detectMultiScale(np.asarray(grey), _SCALE_STEP, _AGREEING_WINDOWS)
        self._idle.put(cascade)
        return len(faces)

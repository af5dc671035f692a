"""From a photo to its annotation: the pipeline, rendering, and the scoring process."""

"""What faces and EXIF tell about a photo."""

# The values of `Concept.cue`.
CUES = (
    "no_person",
    "people",
    "one_person",
    "two_people",
    "three_people",
    "small_group",
    "big_group",
    "portrait",
    "day",
    "night",
    "twilight",
    "sunny",
    "indoor",
    "outdoor",
    "overexposed",
    "underexposed",
    "neutral_light",
    "macro",
    "motion_blur",
    "shallow_focus",
    "sharp",
)

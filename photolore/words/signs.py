"""What a term can show about the whole photo: the language of its tags, or that it has an animal.

Each sign has a number, and a set of signs is an integer with those bits.
"""

LATIN_LANGUAGES = ("es", "pt", "fr", "de", "it", "nl", "sv", "pl", "cs", "tr", "id", "vi")
"""Those whose words can be mistaken for English, or for each other's."""
SIGN_OF_LANGUAGE = {language: sign for sign, language in enumerate(LATIN_LANGUAGES)}
ANIMAL, WILD_ANIMAL, ENGLISH, NO_SIGN, SIGNS = (len(LATIN_LANGUAGES) + at for at in range(5))
ANIMALS = 1 << ANIMAL | 1 << WILD_ANIMAL

from photolore.words.languages import languages, name_of
from photolore.words.lexicon import lexicon
from photolore.words.lists import rows_of


def test_a_sense_is_named_however_it_is_referred_to():
    assert name_of("dog.n.01", "de") == name_of("domestic_dog.n.01", "de") == "Hund"
    assert name_of("dog.n.01", "ja") == "犬"
    assert (
        name_of("dog.n.02", "de") is name_of("dog.n.01", "xx") is name_of("no.n.99", "de") is None
    )


def test_each_listed_sense_has_a_name_in_each_language():
    _, *rows = rows_of("translations.txt")
    senses = [sense for row in rows for sense in row[0].split(",")]
    assert len({lexicon().sense_named(sense) for sense in senses} - {None}) == len(senses)
    assert len(languages()) >= 20
    assert all(name_of(sense, language) for sense in senses for language in languages())

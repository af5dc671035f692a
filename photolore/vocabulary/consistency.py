"""Which statements about one photo can hold together under a vocabulary."""

from collections.abc import Iterable

from photolore.vocabulary.model import Vocabulary


def consistent(statements: Iterable[tuple[str, bool]], vocabulary: Vocabulary) -> dict[str, bool]:
    """By concept key, whether it is shown. A statement that an earlier one contradicts is left
    out, so pass the strongest first."""
    kept: dict[str, bool] = {}
    shown: set[int] = set()
    absent: set[int] = set()
    for key, is_shown in statements:
        if key in kept:
            continue
        if (column := vocabulary.column_of_key.get(key)) is None:
            kept[key] = is_shown
        elif is_shown:
            implied = {column, *vocabulary.ancestors[column]}
            if absent.isdisjoint(implied):
                kept[key] = True
                shown |= implied
                for group in vocabulary.exclusive_columns:
                    if not implied.isdisjoint(group):
                        absent |= set(group) - implied
        elif column not in shown:
            kept[key] = False
            absent.add(column)
    return kept


def broader_keys(keys: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """The keys of all that these concepts imply."""
    columns = (vocabulary.column_of_key[key] for key in keys if key in vocabulary.column_of_key)
    return {vocabulary.keys[above] for column in columns for above in vocabulary.ancestors[column]}

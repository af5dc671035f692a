"""How many photos with swapped labels `photolore audit` finds in MIRFLICKR's training set.

python -m benchmarks.audit [--tags-only] [--seeds N]

A swap exchanges the whole label lists of two random photos whose lists differ, so 100 swaps
mislabel 200 photos. A photo is found if it is among the first 1,000 suspects.
"""

import argparse
import random
from statistics import mean

from msgspec.structs import replace

from benchmarks.mirflickr_features import MIRFLICKR, image_features
from photolore.evaluation.audit import audit_labels
from photolore.evaluation.labeled import read_examples
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Vocabulary

MISLABELED, SUSPECTS = 200, 1000


def swap_lists(examples: list[Example], seed: int) -> dict[str, Example]:
    """The mislabeled photos, by id."""
    shuffled = iter(random.Random(seed).sample(examples, len(examples)))
    swapped = {}
    for one, other in zip(shuffled, shuffled, strict=False):
        if one.concepts != other.concepts and len(swapped) < MISLABELED:
            swapped[one.photo.id] = replace(one, concepts=other.concepts)
            swapped[other.photo.id] = replace(other, concepts=one.concepts)
    return swapped


def replace_one_label(examples: list[Example], seed: int) -> dict[str, Example]:
    """A subtler mistake: one of a photo's concepts becomes a random other."""
    chance = random.Random(seed)
    every = {concept for example in examples for concept in example.concepts}
    changed = {}
    for one in chance.sample(examples, MISLABELED):
        shown = set(one.concepts)
        shown ^= {chance.choice(one.concepts), chance.choice(sorted(every - shown))}
        changed[one.photo.id] = replace(one, concepts=tuple(sorted(shown)))
    return changed


def share_found(
    examples: list[Example], mislabeled: dict[str, Example], vocabulary: Vocabulary
) -> float:
    held = MemoryDataset(vocabulary, (mislabeled.get(one.photo.id, one) for one in examples))
    suspects = audit_labels(held, SUSPECTS).suspects
    return sum(suspect.id in mislabeled for suspect in suspects) / len(mislabeled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tags-only", action="store_true", help="needs no vision extra")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    vocabulary = load_vocabulary("mirflickr")
    examples = read_examples([str(MIRFLICKR / "train.jsonl")], vocabulary).examples
    inputs = {"tags alone": examples}
    if not arguments.tags_only:
        seen = image_features(ids=[one.photo.id for one in examples])
        inputs["tags and pixels"] = [replace(one, features=seen[one.photo.id]) for one in examples]
    print("| mistake | from | found | by seed |\n| --- | --- | --- | --- |")
    for mistake, spoil in (
        ("lists swapped", swap_lists),
        ("one label replaced", replace_one_label),
    ):
        for name, photos in inputs.items():
            shares = [
                share_found(photos, spoil(photos, seed), vocabulary)
                for seed in range(arguments.seeds)
            ]
            each = ", ".join(f"{share:.1%}" for share in shares)
            print(f"| {mistake} | {name} | {mean(shares):.0%} | {each} |", flush=True)


if __name__ == "__main__":
    main()

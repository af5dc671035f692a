"""Times a Lightroom keyword list of 11,000 made-up birds, each with three synonyms.

python -m benchmarks.species
"""

import random
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from photolore import Annotator
from photolore.vocabulary.loading import load_vocabulary

SPECIES, PHOTOS = 11_000, 5000
COLORS = (
    "black white red rufous grey olive yellow golden blue green chestnut buff slaty scarlet"
    " spotted streaked barred ashy pale dusky"
)
PARTS = (
    "headed throated breasted bellied winged tailed backed crowned capped billed eared faced"
    " naped browed cheeked"
)
KINDS = (
    "warbler flycatcher tanager finch thrush owl hawk eagle pigeon dove parrot woodpecker swift"
    " kingfisher wren sparrow babbler bulbul sunbird honeyeater antbird heron duck gull tern rail"
    " plover crane robin lark swallow starling weaver pipit shrike cuckoo nightjar barbet toucan"
)
SYLLABLES = "ac an ar bu ca co cy do el fa gal hi la lo me mo my ne or pa pe phy pi ra ri sy ta tro"


def keyword_list(chance: random.Random) -> tuple[str, dict[str, str]]:
    """The list, in orders, families and genera; and each species' scientific name."""
    stems = ["".join(some) for some in product(SYLLABLES.split(), repeat=4)]
    unused = iter(chance.sample(sorted(set(stems)), 4 * SPECIES))
    birds = product(KINDS.split(), COLORS.split(), PARTS.split())
    lines, scientific = ["[BIRDS]"], {}
    for number, (kind, color, part) in enumerate(sorted(chance.sample(list(birds), SPECIES))):
        for depth, size, ending in ((1, 250, "iformes"), (2, 50, "idae"), (3, 5, "us")):
            if number % size == 0:
                group = next(unused).title() + ending
                lines.append("\t" * depth + group)
        name = f"{color}-{part} {kind}".title()
        scientific[name] = f"{group} {next(unused)}is"
        synonyms = (scientific[name], f"{next(unused)}vogel", f"{next(unused)}ette")
        lines += ["\t" * 4 + name, *("\t" * 5 + f"{{{synonym}}}" for synonym in synonyms)]
    return "\n".join(lines), scientific


def main() -> None:
    chance = random.Random(1)
    text, scientific = keyword_list(chance)
    shown = chance.choices(list(scientific), k=PHOTOS)
    photos = [
        {"id": number, "tags": [chance.choice([name.lower(), scientific[name]]), "nature"]}
        for number, name in enumerate(shown)
    ]
    with TemporaryDirectory() as folder:
        (file := Path(folder, "birds.txt")).write_text(text)
        start = perf_counter()
        vocabulary = load_vocabulary(file)
    print(f"{len(vocabulary):,} concepts load in {perf_counter() - start:.1f} s")
    with Annotator(vocabulary=vocabulary) as annotator:
        annotator.annotate(photos[:1])
        print(f"first answer after {perf_counter() - start:.1f} s")
        start = perf_counter()
        annotations = annotator.annotate(photos)
        print(f"{PHOTOS / (perf_counter() - start):,.0f} photos a second")
    right = sum(
        scientific.keys() & {concept.id for concept in annotation.concepts} == {name}
        for annotation, name in zip(annotations, shown, strict=True)
    )
    print(f"{right:,} of {PHOTOS:,} photos get their species and no other")


if __name__ == "__main__":
    main()

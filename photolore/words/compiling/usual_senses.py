"""What common words mean as tags, where WordNet's counts of their senses would mislead.

WordNet's first `tiger` is a fierce person, and its first `turtle` a sweater. Each line names a
class, and then words that mean their own sense in that class; or it names a sense, and then
words that WordNet does not list under it. The list is model-written.
"""

_LIST = """
    animal: tiger seal turtle bat swallow bunting coot rook beaver badger mole hare elk
        crab snail slug caterpillar pug calf hen goat gull kingfisher toad hog stag fawn pup cub
        leopard whale octopus lobster boa
    seafood: shrimp
    bird: peacock chicken
    dog: dalmatian chihuahua husky pekingese boxer
    domestic_cat: kitty siamese
    plant.n.02: plant
    vascular_plant: palm bamboo oak maple birch willow cedar beech elm spruce fir cypress
        eucalyptus lavender lilac
    edible_fruit: cherry banana peach pear plum lime grape raspberry blueberry pineapple mango
        melon watermelon
    baked_goods: cake muffin bun doughnut donut tart
    chocolate.n.02: chocolate chocolates
    food: cream ham chips sausage pepper corn juice
    beverage: drink champagne cocktail
    person: queen king female male adult runner redhead blonde brunette teen youth groom
        shepherd cook nurse pilot mum
    person.n.01: human
    building: church cabin cinema theater theatre hostel pub school
    structure: bridge arch column stadium arena mall house gallery fountain sign
    stairway: steps stairs
    vehicle: van coach carriage jet ship
    wheeled_vehicle: scooter
    bicycle: bike
    body_of_water: loch reservoir stream falls
    natural_elevation: mount
    atmospheric_phenomenon: sunset sunrise
    time_period: spring fall
    sign: poster
    publication: book magazine
    clothing: glove tie belt vest bikini cardigan
    jewelry: ring
    tableware: plate
    drinking_vessel: mug
    container: glass
    solid: glass
    musical_instrument: piano
    sport: football
    receiver: television tv radio
    display: monitor screen
    roof: dome
    plaything: balloon
    tract: field garden
    reproductive_structure: bloom
    social_group: band couple
    touch: kiss
    sweet.n.03: sweets
    labrador_retriever.n.01: labrador
"""

NO_KIND_OF_ITS_PARENT = (
    # Whoever looks for an animal, a building, daytime or a leaf does not want these.
    *("hominid.n.01", "area.n.05", "evening.n.01", "floral_leaf.n.01", "dinosaur.n.01"),
    *("ladder.n.01", "wheelchair.n.01", "dollhouse.n.01", "flowerbed.n.01", "lichen.n.02"),
    *("campus.n.01", "yard.n.02", "cookie.n.01", "pancake.n.01", "coyote.n.01", "wildcat.n.03"),
    *("palace.n.01", "religious_residence.n.01", "cereal.n.01", "grove.n.02"),
    # These say who made a photo or what is thought of someone, and not that a person is in it.
    *("creator.n.02", "consumer.n.01", "communicator.n.01", "expert.n.01", "intellectual.n.01"),
    *("inhabitant.n.01", "lover.n.01", "unwelcome_person.n.01", "bad_person.n.01"),
    *("person_of_color.n.01", "simpleton.n.01", "adventurer.n.01", "capitalist.n.02"),
)


def usual_classes() -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    current = ""
    for item in _LIST.split():
        if item.endswith(":"):
            current = item.removesuffix(":")
        else:
            classes.setdefault(item, []).append(current)
    return classes

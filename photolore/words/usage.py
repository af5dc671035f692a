"""How people use words in tags, where a dictionary would mislead. The lists are model-written."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COLOURS = _words("""
    black white grey gray red orange yellow green blue purple pink brown golden silver ginger
""")

DESCRIPTIONS = COLOURS | _words("""
    big little small tiny large huge giant tall fat old young new cute pretty beautiful lovely
    happy sad sleepy lazy funny wet wild dark bright classic vintage
""")
"""They leave a noun what it is: a `white horse` is a horse, whatever else WordNet calls so."""

IMITATIONS = _words("""
    toy fake faux stuffed plush origami lego cartoon artificial paper inflatable gummy knitted
    crochet porcelain
""")
"""A `toy train` only makes a train likelier."""

NEGATIONS = _words("no not without non never nor neither sans")

FILLERS = _words("""
    photo photos photograph photographs photography pic pics picture pictures image images shot
    shots shoot macro closeup detail details view views scene series study lover lovers love
    porn gram stagram instagram flickr hdr bokeh portrait portraits silhouette silhouettes
""")
"""After a noun they leave it the subject: `bird photography`."""

NAMED_FEATURES = _words("lake loch lough mount mt river cape isle castle fort")
"""They come before the name: `lake bled`."""

OWN_PLURALS = _words("""
    glasses shorts woods blues greens arms goods news jeans pants trunks tights spectacles
    customs physics politics economics athletics gymnastics graphics electronics mathematics
    remains quarters slacks shades overalls braces checkers draughts darts marbles dominoes
    billiards fries goggles scales species series media opera data mars aids
""")
"""Not simply more than one of their singular."""

NOT_THINGS = _words("""
    canon nikon sony pentax olympus leica sigma kodak fuji tamron minolta polaroid holga diana
    rebel eos elan mark lumix iphone android blackberry galaxy pixel
    explore explored interestingness favorite favourite favorites favourites fave tag tags meme
    macro raw crop zoom prime flash film exposure focus filter aperture frame shot capture
    shutter print scan slide negative kit pinhole fisheye lightroom photoshop gimp
    square mobile set pool group award master winner star best top
""") - _words("pool star flash square")
"""Makers, gear and the jargon of photo sites: they tell how a photo was made or shared."""

GIVEN_NAMES = _words("""
    amber ash basil ben beth bill billy bob bobby brad brent carol charlie chuck cliff colt dale
    dawn dean dick dolly don drake earl erica fanny frank gene ginger glen guy harry hazel heath
    heather holly iva jack jade jake jasmine jay jean jenny jimmy joe joey john josh kelly ken
    kit lance laurel lee mac marc maria marguerite marina martin mat matt max melissa mickey mike
    molly morgan myrtle nancy nick olive pat patty pearl peg penny peter phoebe polly ray rex rob
    rod rosemary rowan ruby sally sam sandy sue teddy tim timothy toby tod tom tommy tony
    veronica victoria viola wally will willy
""") - _words("dawn guy marina olive teddy ginger cliff jasmine")
"""As a tag, more often someone's name than the bird, plant or tool that WordNet knows."""

USUAL_SENSES = {
    "plant": ("plant.n.02",),
    "tiger": ("tiger.n.02",),
    "kitty": ("kitty.n.04",),
    "palm": ("palm.n.03",),
    "seal": ("seal.n.09",),
    "church": ("church.n.02",),
}
"""Where neither WordNet's counts nor a leaning to what can be seen finds the sense of a tag."""

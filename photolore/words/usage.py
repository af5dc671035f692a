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

LINKS = _words("a an the my our and of in on at by to for is no not with from")
"""The small words that run-together tags are made with."""

NEGATIONS = _words("no not without non never nor neither sans")

FILLERS = _words("""
    photo photos photograph photographs photography pic pics picture pictures image images shot
    shots shoot macro closeup detail details view views scene series study lover lovers love
    porn gram stagram instagram flickr hdr bokeh portrait portraits silhouette silhouettes
""")
"""After a noun they leave it the subject: `bird photography`."""

EMOJI_OF_FEELING = _words("""
    face hand hands heart hearts fire star sparkles sign button symbol mark camera eyes
""")
"""An emoji with one of these in its name comments on a photo, and does not describe it."""

NAMED_FEATURES = _words("lake loch lough mount mt river cape isle castle fort")
"""They come before the name: `lake bled`."""

OWN_PLURALS = _words("""
    glasses shorts woods blues greens arms goods news jeans pants trunks tights spectacles
    customs physics politics economics athletics gymnastics graphics electronics mathematics
    remains quarters slacks shades overalls braces checkers draughts darts marbles dominoes
    billiards falls fries goggles scales species series media opera data mars aids
""")
"""Not simply more than one of their singular."""

PLACE_ENDINGS = _words("""
    field bridge brook wood castle chapel church hill land ford port mouth stone water well lake
    hall gate bank dale
""")
"""They end the names of towns and people: `littlefield`."""

SELDOM_LITERAL = _words("""
    canon nikon sony pentax olympus leica sigma kodak fuji tamron minolta polaroid holga rebel eos
    elan lumix android blackberry galaxy pixel adobe acer cisco fender yahoo explorer
    mustang jaguar puma corvette cobra viper lotus corolla sprite magnum mini challenger rover
    blazer cruiser ranger sierra nova impala
    explore explored interestingness favorite favourite favorites favourites fave tag tags meme
    award master winner winners best top elite set pro avatar website
    macro raw crop zoom prime film exposure focus filter aperture frame shot capture shutter print
    scan slide slides negative kit pinhole fisheye lightroom photoshop gimp mobile grain blur
    vintage sepia monochrome cityscape cityscapes seascape waterscape nude icon diptych miniature
    vignette modeling
    orange turkey china jersey derby cork phoenix java laguna cairns queens giants mavericks
    giant aquatic lower gig fly home launch feed feeder treats strings mix coloring pike carrier
    chess dun cricket valentine valentines hero brit coco coney thrift pasture promenade strikes
    gigs websites nudes galaxies cubs colts bruins pacers flyer flyers comics amateur geek labour
    jumper jumpers champion softie scrabble zodiac commuter photostream lensbaby ministry
    cayman coca napa quad saratoga bravo titan bot cheat cameo survivor survivors
    creature creatures beast beasts pinwheel pinwheels bypass ringway evergreen
""")
"""Makers, gear, jargon, places and teams: as a tag, not often the thing that WordNet knows."""

PEOPLES_NAMES = _words("""
    alexander amber angelica anna ash baker barker bart basil ben bennet benny beth bill billy bob
    bobby brad brent britt buck buster butler carol carver cassie charlie chen chuck clarence
    colbert cole colleen collier collins cutler cyril dahl dale daniel daphne dean deb derrick
    diana dick dirk dolly don drake draper earl elvis erica fanny fay felicia fisher fowler frank
    garner gemma gene glen graham granger griffin hank harry hazel heath heather hogan holly jack
    jade jake jay jean jenny jerry jimmy joe joey john johnny jonathan josh kali kat kelly ken
    kirk kris kylie lance laurel lee liza lulu mac mack mara marc marguerite maria mark martin mat
    matt mavis max maya mei melissa mercer merle merlin michael mick mickey mike miller milo mina
    missy mollie molly morgan murphy myrtle nancy nick pat patsy patty peg penelope penny peter
    phoebe pia piper polly ramona raphael ray reed reeves reuben rex ridley rob rod romeo rosemary
    rowan ruby sally sam serge slater sue tanner ted terry tim timothy toby tod tom tommy tony
    vanessa veronica victor victoria wally warner warren weaver whistler willy
""")
"""As a tag, more often someone's name than the bird, plant or trade that WordNet knows."""

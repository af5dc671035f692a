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

TITLES = _words("mr mrs ms miss dr doctor sir dame captain professor president senator dj")
"""What follows is a name: `dr house`."""

NAMED_FEATURES = _words("lake loch lough mount mt river cape isle castle fort")
"""They come before the name: `lake bled`."""

OWN_PLURALS = _words("""
    glasses shorts woods blues greens arms goods news jeans pants trunks tights spectacles
    customs physics politics economics athletics gymnastics graphics electronics mathematics
    remains quarters slacks shades overalls braces checkers draughts darts marbles dominoes
    billiards falls springs fries goggles scales species series media opera data mars aids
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
    van vans pin pins bean beans gum needle needles nursery commons headquarters rapid folk sir
    watcher passenger guardian ward pops mill mills resort grill lounge buffet counter plaque pest
    pests flea merino nutrition sub racer clarion fife cocoa rosewood cinnamon tangerine grocery
    shower showers user member leader beginner escort superman batman stormtrooper
    khan duke marquis dame baron freeman nobody killer ripper saver spotter gourmet fundraiser pow
    fanatic collector messenger outsider defender guerilla guerrilla hobo ambassador rambler
    ramblers nerd zombie twin buddy heroes governors architect designer amphibian homebrew brogan
    elver paca moa mola cochin pollock serin moray shay gondola sprinkles diorama bbs snowball
    trapeze barbican sectional sectionals piggy mastodon raptor tricolor rave sherry brandy brooks
    chick chicks jelly jam jams butters crackers greens ghat ghats pyramid pylon lodge shed coop
    banner tanker pontoon gong crib palmetto rapids jumping riding carving colt watchman panther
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

FIRST_NAMES = _words("""
    aaron adam adrian alan alex alice alison amanda amy andrea andrew andy angela ann anne anthony
    ashley barbara becky brandon brian bruce carl carla caroline catherine charles charlotte chloe
    chris christina christine christopher claire colin craig dan dave david debbie dennis diane
    doug dylan eddie edward eleanor elizabeth ella ellen emily emma eric erin ethan fiona fred gary
    gavin greg hannah helen ian isabel jacob james jamie jane janet jason jeff jenna jennifer jeremy
    jess jessica jill jim joan joanna jon jordan joseph julia julie justin karen kate katherine
    katie keith kevin kim kyle larry laura lauren leah liam linda lisa liz louise lucy luke lynn
    maggie margaret mary matthew megan melanie michelle monica natalie nathan neil nicholas nicole
    noah oliver olivia owen pam patricia patrick paul paula pete phil philip rachel rebecca richard
    rick robert roger ron ross ruth ryan samantha sandra sara sarah scott sean sharon simon sophie
    stephanie stephen steve steven stuart susan thomas tina todd tracy tyler vincent wendy zach zoe
""")
"""The noun after one is most often a surname: `jennifer snow`."""

OF_ANIMALS_TOO = _words("""
    male female adult juvenile immature young youngster subadult yearling offspring king queen
    prince princess emperor monarch admiral worker
""")
"""Beside an animal they are said of it: an `adult female` falcon, a `queen` bee."""

OF_WILD_ANIMALS_TOO = _words("""
    baby infant newborn mother father mom mum mommy mama momma parent sibling twin orphan
""")
"""The same, except beside the animals that families pose with."""

COMPANIONS = _words("dog cat horse pony pet")

PHOTO_SOFTWARE = _words("""
    darktable digikam lightroom photoshop rawtherapee shotwell gimp picasa captureone luminar
    photoprism immich acdsee xnview dxo on1 affinity adobe excire imatch photomechanic mylio
    exiftool hugin snapseed vsco lr dt
""")

HEADINGS_OF_BOOKKEEPING = _words("""
    format filetype file export exported import imported workflow status rating label colorlabel
    pick preset profile filter lut camera lens gear equipment device source scanner filmstock
    software app orientation aspect aspectratio photographer author creator credit copyright
    license licence owner client publish published uploaded upload sync backup todo meta metadata
    exif iptc xmp admin internal processing edit editing edited version watermark
    agency printed color colour
""")
"""What follows one of these in a keyword path is about the file, and not about the picture."""

HEADINGS_OF_PEOPLE = _words("""
    people person persons who family friends faces names relatives colleagues kids children models
""")
"""They count in the other languages too."""

HEADINGS_OF_PLACES = _words("""
    places place location locations where country countries cities geography orte lieux lugares
    luoghi
""")

HEADINGS_OF_PETS = _words("pets pet dogs cats horses mypets ourpets")

PETS = _words("""
    dog cat puppy kitten horse pony foal rabbit hamster gerbil guineapig mouse rat ferret bird
    parrot budgie canary fish goldfish turtle tortoise snake lizard chicken goat
""")
"""Under a heading of pets, any other word but a breed is the pet's name: `Pets|Tiger`."""

FALSE_FRIENDS = {
    "es": _words("pie red once pan arena fin sale tuna mole"),
    "pt": _words("boa pasta time data mate"),
    "fr": _words("chair coin four car bras bride pain sale store pie pin ours crane cane habit"),
    "de": _words("rat gift hut rock bad kind boot hell mist ass brief angel stern tag wand hose"),
    "it": _words("dove sale cane ape camera burro pane fame mare pace ore sole"),
    "nl": _words("pet room brand rug stout boom kip slang brood beer bad lever mug rook hen"),
    "sv": _words("barn bra glass kiss gift mat bad hall fart tall slug"),
    "pl": _words("pies most las pan ten list brat kit pole lot bat"),
    "cs": _words("pes most led list had pole plot host"),
    "tr": _words("at fare kale art pasta boy bay ray son top bin ant fil mum"),
    "id": _words("cat air ban jam tang gang"),
}
"""English words that are other words in another language, whatever those mean."""

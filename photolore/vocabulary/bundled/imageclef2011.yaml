# The 99 concepts of the ImageCLEF 2011 photo annotation task. Only the names are the task's: the
# words, senses and relations are model-written, and are not those of the task's own ontology.
name: imageclef2011
exclusive:
  - [Spring, Summer, Autumn, Winter]
  - [Indoor, Outdoor]
  - [Day, Night]
  - [Overexposed, Underexposed, Neutral_Illumination]
  - [Motion_Blur, Out_of_focus, Partly_Blurred, No_Blur]
  - [Single_Person, Small_Group, Big_Group, No_Persons]
  - [No_Persons, Family_Friends]
  - [No_Persons, female]
  - [No_Persons, male]
  - [active, inactive]
  - [happy, melancholic]
concepts:
  Partylife:
    aliases: [party]
    synonyms: [nightclub, nightlife]
    related: [concert, celebration, dance]
    senses: [party.n.04]
  Family_Friends:
    aliases: [family, friends]
    synonyms: [siblings, parents]
    related: [couple, wedding, mother, father]
    senses: [family.n.02, friend.n.01]
  Beach_Holidays:
    aliases: [beach]
    synonyms: [seaside, playa, plage, praia]
    related: [sand, holiday, vacation, surf]
    senses: [beach.n.01]
    broader: [Outdoor]
  Building_Sights:
    aliases: [building]
    synonyms: [landmark, monument, castle, tower, palace, skyscraper]
    related: [sightseeing, house]
    senses: [building.n.01]
  Snow:
    aliases: [snow]
    synonyms: [snowy, blizzard, snowman, nieve, neige, schnee]
    related: [winter, ice, skiing]
    senses: [snow.n.01, snow.n.02]
  Citylife:
    aliases: [city]
    synonyms: [urban, downtown, cityscape, skyline]
    related: [street, traffic, town]
    senses: [city.n.01]
  Landscape_Nature:
    aliases: [landscape]
    synonyms: [scenery, countryside, paisaje, paysage]
    related: [nature, valley, field]
    senses: [landscape.n.01]
    broader: [Outdoor]
  Sports:
    aliases: [sport]
    synonyms: [soccer, football, basketball, baseball, tennis, skiing, surfing]
    related: [race, stadium]
    senses: [sport.n.01]
  Desert:
    aliases: [desert]
    synonyms: [sahara, mojave, desierto]
    related: [dune, sand, cactus]
    senses: [desert.n.01]
    broader: [Outdoor]
  Spring:
    aliases: [spring]
    synonyms: [springtime, primavera, printemps]
    related: [blossom]
    senses: [spring.n.01]
  Summer:
    aliases: [summer]
    synonyms: [summertime, verano]
    related: [beach, sunny]
    senses: [summer.n.01]
  Autumn:
    aliases: [autumn]
    synonyms: [autumnal, otoño, automne, herbst]
    related: [fall, foliage]
    senses: [fall.n.01]
  Winter:
    aliases: [winter]
    synonyms: [wintry, invierno, hiver]
    related: [snow, frost, ice]
    senses: [winter.n.01]
  Indoor:
    aliases: [indoor]
    synonyms: [indoors, interior, kitchen, bedroom]
    related: [inside, room, home, office]
    senses: [indoor.a.01, room.n.01]
    cue: indoor
  Outdoor:
    aliases: [outdoor]
    synonyms: [outdoors, open air]
    related: [outside, sky, nature, street]
    senses: [outdoor.a.01, outdoors.n.01]
    cue: outdoor
  Plants:
    aliases: [plant]
    synonyms: [flora, vegetation, leaf, grass, fern, shrub, cactus]
    related: [garden, green]
    senses: [plant.n.02]
  Flowers:
    aliases: [flower]
    synonyms: [blossom, petal, rose, tulip, daisy, orchid, sunflower, flor, fleur]
    related: [bloom, garden]
    senses: [flower.n.01, flower.n.02]
    broader: [Plants]
  Trees:
    aliases: [tree]
    synonyms: [forest, woods, oak, pine, birch, palm tree, árbol, arbre, baum]
    related: [branch, park]
    senses: [tree.n.01]
    broader: [Plants]
  Sky:
    aliases: [sky]
    synonyms: [blue sky, cielo, ciel, himmel]
    related: [horizon, sunset]
    senses: [sky.n.01]
  Clouds:
    aliases: [cloud]
    synonyms: [cloudy, overcast, cumulus, nubes, nuages]
    related: [storm]
    senses: [cloud.n.02]
    broader: [Sky]
  Water:
    aliases: [water]
    synonyms: [waterfall, fountain, puddle, underwater, agua, eau]
    related: [splash, boat, reflection]
    senses: [water.n.01, body_of_water.n.01]
  Lake:
    aliases: [lake]
    synonyms: [pond, loch, lago, lac]
    related: [reservoir]
    senses: [lake.n.01]
    broader: [Water]
  River:
    aliases: [river]
    synonyms: [stream, creek, brook, canal, fiume]
    related: [waterfall, bridge]
    senses: [river.n.01, stream.n.01]
    broader: [Water]
  Sea:
    aliases: [sea, ocean]
    synonyms: [seascape, meer]
    related: [waves, beach, coast, mar]
    senses: [sea.n.01, ocean.n.01]
    broader: [Water]
  Mountains:
    aliases: [mountain]
    synonyms: [alps, volcano, montaña, montagne]
    related: [hill, peak, summit]
    senses: [mountain.n.01]
    broader: [Outdoor]
  Day:
    aliases: [day]
    synonyms: [daytime, daylight, noon, afternoon]
    related: [sunny, blue sky]
    senses: [day.n.04]
    cue: day
  Night:
    aliases: [night]
    synonyms: [nighttime, midnight, noche, nuit, nacht]
    related: [dark, moon, stars, neon]
    senses: [night.n.01]
    cue: night
  Sunny:
    aliases: [sunny]
    synonyms: [sunshine, sunlight, sunlit]
    related: [sun, summer, blue sky]
    senses: [sunlight.n.01]
    cue: sunny
  Sunset_Sunrise:
    aliases: [sunset, sunrise]
    synonyms: [dawn, dusk, sundown, twilight, atardecer, tramonto]
    related: [evening]
    senses: [sunset.n.01, dawn.n.01]
    cue: twilight
  Still_Life:
    aliases: [still life]
    synonyms: [nature morte, bodegón]
    related: [vase, tabletop, fruit]
    senses: [still_life.n.01]
  Macro:
    aliases: [macro]
    synonyms: [closeup, close-up]
    related: [detail, insect]
    senses: [closeup.n.01]
    cue: macro
  Portrait:
    aliases: [portrait]
    synonyms: [selfportrait, selfie, headshot, retrato]
    related: [face, smile, eyes]
    senses: [portrait.n.02]
    cue: portrait
  Overexposed:
    aliases: [overexposed]
    synonyms: [overexposure, blown out]
    related: [high key]
    senses: [overexposure.n.01]
    cue: overexposed
  Underexposed:
    aliases: [underexposed]
    synonyms: [underexposure]
    related: [low key, dark]
    senses: [underexposure.n.01]
    cue: underexposed
  Neutral_Illumination:
    aliases: [well lit]
    related: [daylight]
    cue: neutral_light
  Motion_Blur:
    aliases: [motion blur]
    synonyms: [panning, light trails]
    related: [long exposure, motion, speed]
    cue: motion_blur
  Out_of_focus:
    aliases: [out of focus]
    synonyms: [blurry, blurred, defocused]
    related: [blur]
    senses: [blur.n.01]
  Partly_Blurred:
    aliases: [bokeh]
    synonyms: [depth of field, dof, selective focus]
    related: [macro, blur]
    senses: [blur.n.01]
    cue: shallow_focus
  No_Blur:
    aliases: [sharp]
    synonyms: [in focus]
    related: [crisp]
    senses: [crisp.s.01]
    cue: sharp
  Single_Person:
    aliases: [person]
    synonyms: [selfportrait, selfie]
    related: [portrait, alone]
    senses: [person.n.01]
    cue: one_person
  Small_Group:
    aliases: [group]
    synonyms: [couple, duo, trio]
    related: [friends, family]
    senses: [gathering.n.01]
    cue: small_group
  Big_Group:
    aliases: [crowd]
    synonyms: [audience, spectators]
    related: [parade, protest, festival]
    senses: [crowd.n.01]
    cue: big_group
  No_Persons:
    aliases: [nobody]
    synonyms: [no people, deserted]
    related: [empty, landscape, macro]
    cue: no_person
  Animals:
    aliases: [animal]
    synonyms: [wildlife, pet, fauna, mammal, cow, sheep, squirrel, monkey, lion]
    related: [zoo]
    senses: [animal.n.01]
  Food:
    aliases: [food]
    synonyms: [meal, breakfast, dessert, cake, fruit, bread, pizza, comida]
    related: [dinner, lunch, cooking]
    senses: [food.n.01, food.n.02]
  Vehicle:
    aliases: [vehicle]
    synonyms: [truck, bus, motorcycle, tractor, helicopter]
    related: [transport, traffic]
    senses: [vehicle.n.01]
  Aesthetic_Impression:
    aliases: [beautiful]
    synonyms: [aesthetic, gorgeous]
    related: [beauty, stunning]
    senses: [beauty.n.01]
    abstract: true
  Overall_Quality:
    aliases: [high quality]
    related: [professional, masterpiece]
    senses: [excellence.n.01]
    abstract: true
  Fancy:
    aliases: [fancy]
    synonyms: [elegant, glamorous]
    related: [stylish, luxury]
    senses: [elegance.n.01]
    abstract: true
  Architecture:
    aliases: [architecture]
    synonyms: [facade, arquitectura, architettura, architektur]
    related: [building, arch, column]
    senses: [architecture.n.01]
  Street:
    aliases: [street]
    synonyms: [alley, sidewalk, road, calle]
    related: [traffic, avenue]
    senses: [street.n.01]
    broader: [Outdoor]
  Church:
    aliases: [church]
    synonyms: [cathedral, chapel, basilica, iglesia, église, kirche]
    related: [abbey, altar]
    senses: [church.n.02]
  Bridge:
    aliases: [bridge]
    synonyms: [viaduct, footbridge, puente, pont, brücke]
    related: [river]
    senses: [bridge.n.01]
  Park_Garden:
    aliases: [park, garden]
    synonyms: [botanical garden, jardín, parque]
    related: [lawn, bench]
    senses: [park.n.02, garden.n.01]
  Rain:
    aliases: [rain]
    synonyms: [rainy, raindrop, drizzle, lluvia, pluie]
    related: [umbrella, puddle, wet]
    senses: [rain.n.01]
  Toy:
    aliases: [toy]
    synonyms: [doll, lego, teddy bear, action figure, juguete]
    related: [figurine]
    senses: [plaything.n.01]
  MusicalInstrument:
    aliases: [musical instrument]
    synonyms: [guitar, piano, violin, drums, trumpet, saxophone]
    related: [music, musician, concert]
    senses: [musical_instrument.n.01]
  Shadow:
    aliases: [shadow]
    synonyms: [sombra, schatten]
    related: [shade]
    senses: [shadow.n.01]
  bodypart:
    aliases: [body part]
    synonyms: [hand, foot, leg, eye, lips, finger]
    related: [skin]
    senses: [body_part.n.01]
  Travel:
    aliases: [travel]
    synonyms: [trip, journey, voyage, vacation]
    related: [tourism, holiday, airport]
    senses: [travel.n.01]
  Work:
    aliases: [work]
    synonyms: [worker, workplace]
    related: [office, job, construction]
    senses: [work.n.01]
  Birthday:
    aliases: [birthday]
    synonyms: [bday, cumpleaños]
    related: [cake, candles, balloons]
    senses: [birthday.n.01]
  Visual_Arts:
    aliases: [art]
    synonyms: [artwork, sculpture, statue, drawing, illustration]
    related: [museum, gallery]
    senses: [art.n.01]
    abstract: true
  Graffiti:
    aliases: [graffiti]
    synonyms: [street art, grafiti]
    related: [mural, stencil]
    senses: [graffito.n.01]
    broader: [Visual_Arts]
  Painting:
    aliases: [painting]
    synonyms: [watercolor, fresco, oil painting]
    related: [canvas, mural]
    senses: [painting.n.01]
    broader: [Visual_Arts]
  artificial:
    aliases: [artificial]
    synonyms: [man-made, synthetic]
    related: [plastic, photoshop]
    senses: [artificial.a.01]
    abstract: true
  natural:
    aliases: [natural]
    synonyms: [nature]
    related: [wild, organic]
    senses: [nature.n.03]
    abstract: true
  technical:
    aliases: [technical]
    synonyms: [technology, machine, machinery]
    related: [engine, computer, electronics]
    senses: [technology.n.01]
    abstract: true
  abstract:
    aliases: [abstract]
    synonyms: [abstracto, abstrait]
    related: [pattern, texture, minimalism]
    senses: [abstraction.n.04]
    abstract: true
  boring:
    aliases: [boring]
    synonyms: [dull, mundane]
    related: [bored]
    senses: [boredom.n.01]
    abstract: true
  cute:
    aliases: [cute]
    synonyms: [adorable, kawaii]
    related: [kitten, puppy, baby]
    senses: [prettiness.n.01]
    abstract: true
  dog:
    aliases: [dog]
    synonyms: [puppy, terrier, retriever, perro, chien, hund]
    related: [canine]
    senses: [dog.n.01]
    broader: [Animals]
  cat:
    aliases: [cat]
    synonyms: [kitten, kitty, tabby, gato, katze]
    related: [feline]
    senses: [cat.n.01]
    broader: [Animals]
  bird:
    aliases: [bird]
    synonyms: [gull, seagull, duck, swan, owl, pigeon, parrot, heron, oiseau, vogel]
    related: [feather, beak]
    senses: [bird.n.01]
    broader: [Animals]
  horse:
    aliases: [horse]
    synonyms: [pony, foal, stallion, caballo, cheval]
    related: [equestrian, rodeo]
    senses: [horse.n.01]
    broader: [Animals]
  fish:
    aliases: [fish]
    synonyms: [goldfish, koi, shark]
    related: [aquarium, reef]
    senses: [fish.n.01]
    broader: [Animals]
  insect:
    aliases: [insect]
    synonyms: [butterfly, bee, beetle, dragonfly, ladybug, moth, ant]
    related: [bug]
    senses: [insect.n.01]
    broader: [Animals]
  car:
    aliases: [car]
    synonyms: [automobile, taxi, coche, voiture]
    related: [auto, traffic]
    senses: [car.n.01]
    broader: [Vehicle]
  bicycle:
    aliases: [bicycle]
    synonyms: [cyclist, bmx, bicicleta, vélo]
    related: [bike, cycling]
    senses: [bicycle.n.01]
    broader: [Vehicle]
  ship:
    aliases: [ship, boat]
    synonyms: [sailboat, yacht, ferry, barco]
    related: [harbor, sailing]
    senses: [vessel.n.02]
    broader: [Vehicle]
  train:
    aliases: [train]
    synonyms: [locomotive, tram, tren]
    related: [railway, subway, station]
    senses: [train.n.01]
    broader: [Vehicle]
  airplane:
    aliases: [airplane]
    synonyms: [aeroplane, aircraft, plane, airliner]
    related: [airport, aviation, jet]
    senses: [airplane.n.01]
    broader: [Vehicle]
  skateboard:
    aliases: [skateboard]
    synonyms: [skateboarding, skateboarder]
    related: [skatepark, skater]
    senses: [skateboard.n.01]
  female:
    aliases: [woman, female]
    synonyms: [girl, lady, mujer, femme]
    related: [bride, mother, dress]
    senses: [woman.n.01, female.n.02]
  male:
    aliases: [man, male]
    synonyms: [boy, guy, gentleman, hombre, homme]
    related: [beard, father]
    senses: [man.n.01, male.n.02]
  Baby:
    aliases: [baby]
    synonyms: [infant, newborn, bebé]
    related: [toddler]
    senses: [baby.n.01]
  Child:
    aliases: [child]
    synonyms: [kid, toddler, niño, enfant]
    related: [boy, girl, childhood]
    senses: [child.n.01]
  Teenager:
    aliases: [teenager]
    synonyms: [teen, adolescent]
    related: [youth, student]
    senses: [adolescent.n.01]
  Adult:
    aliases: [adult]
    synonyms: [man, woman, lady]
    related: [people]
    senses: [adult.n.01]
  old_person:
    aliases: [elderly]
    synonyms: [old man, old woman, grandmother, grandfather, grandma, grandpa]
    related: [senior, wrinkles]
    senses: [oldster.n.01]
  happy:
    aliases: [happy]
    synonyms: [happiness, joy, cheerful]
    related: [smile, laugh]
    senses: [happiness.n.01]
    abstract: true
  funny:
    aliases: [funny]
    synonyms: [humor, humour, hilarious, silly]
    related: [lol, joke]
    senses: [wit.n.01]
    abstract: true
  euphoric:
    aliases: [euphoria]
    synonyms: [euphoric, ecstatic, cheering]
    related: [celebration, victory]
    senses: [euphoria.n.01]
    abstract: true
  active:
    aliases: [active]
    synonyms: [action, jumping, running]
    related: [sport, dance]
    senses: [action.n.02]
    abstract: true
  scary:
    aliases: [scary]
    synonyms: [creepy, spooky, horror]
    related: [zombie, halloween, skull]
    senses: [fear.n.01]
    abstract: true
  unpleasant:
    aliases: [unpleasant]
    synonyms: [disgusting, ugly]
    related: [garbage, dirty, decay]
    senses: [unpleasantness.n.01]
    abstract: true
  melancholic:
    aliases: [melancholy]
    synonyms: [melancholic, sad, sadness, lonely]
    related: [gloomy, alone]
    senses: [melancholy.n.01]
    abstract: true
  inactive:
    aliases: [inactive]
    synonyms: [sleeping, asleep, resting]
    related: [lazy, nap]
    senses: [inaction.n.01]
    abstract: true
  calm:
    aliases: [calm]
    synonyms: [peaceful, serene, tranquil]
    related: [quiet, lake]
    senses: [tranquillity.n.02]
    abstract: true

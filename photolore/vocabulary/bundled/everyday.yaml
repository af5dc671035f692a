# What a photo site would want to know of a photo. Model-written, from general knowledge.
# A synonym means that the thing is in the photo; a word that only hints at it is `related`.
# No concept guesses at a person's age, gender or origin.
name: everyday
exclusive:
  - [indoor, outdoor]
  - [day, night]
  - [spring, summer, autumn, winter]
concepts:
  # People
  people:
    aliases: [people, person]
    synonyms: [man, woman, boy, girl, child, kid, baby, toddler, lady, guy, pedestrian, tourist,
      gente, personas, pessoas, menschen, couple, hug]
    related: [candid, family, friends, smile, model]
    senses: [people.n.01, person.n.01]
    cue: people
  portrait:
    aliases: [portrait]
    synonyms: [headshot, portraiture, retrato, ritratto, porträt, mugshot]
    related: [face, eyes, smile, model, studio]
    senses: [portrait.n.02]
    broader: [people]
    cue: portrait
  selfie:
    aliases: [selfie]
    synonyms: [self portrait, autorretrato, autoportrait, autoritratto]
    related: [me, self, mirror]
    senses: [self-portrait.n.01]
    broader: [portrait]
  group:
    aliases: [group photo]
    synonyms: [group shot, group portrait, team photo, class photo]
    related: [friends, family, team, reunion]
    broader: [people]
    cue: small_group
  crowd:
    aliases: [crowd]
    synonyms: [audience, spectators, throng, multitud, foule]
    related: [fans, rally, festival, stadium]
    senses: [crowd.n.01]
    broader: [people]
    cue: big_group
  hands:
    aliases: [hands, hand]
    synonyms: [finger, fist, handshake, manos]
    related: [fingernail, manicure]
    senses: [hand.n.01]
  tattoo:
    aliases: [tattoo]
    synonyms: [tattooed, tatuaje, tatouage]
    related: [ink, piercing]
    senses: [tattoo.n.02]
  fashion:
    aliases: [fashion]
    synonyms: [catwalk, outfit, couture, fashion show, moda]
    related: [dress, clothing, model, style]
    senses: [fashion.n.03]
  costume:
    aliases: [costume]
    synonyms: [cosplay, fancy dress, disfraz]
    related: [mask, carnival, masquerade]
    senses: [costume.n.01]
  shoes:
    aliases: [shoes, shoe]
    synonyms: [footwear, sneakers, boots, sandals, high heels, zapatos]
    related: [feet, heels]
    senses: [shoe.n.01, footwear.n.02]
  jewelry:
    aliases: [jewelry]
    synonyms: [jewellery, necklace, bracelet, earring, pendant, brooch]
    related: [ring, beads, gemstone, silver]
    senses: [jewelry.n.01]

  # Animals
  animal:
    aliases: [animal]
    synonyms: [fauna, mammal, animales, animaux, animali, hamster, guinea pig, camel, llama, alpaca,
      kangaroo, koala, hippo, rhino, otter, raccoon, meerkat, hedgehog, donkey, snail, zoo]
    related: [fur, paw, safari]
    senses: [animal.n.01]
  pet:
    aliases: [pet]
    synonyms: [mascota, haustier]
    related: [dog, cat, puppy, kitten, hamster]
    senses: [pet.n.01]
    broader: [animal]
  wildlife:
    aliases: [wildlife]
    synonyms: [wild animal]
    related: [safari, wild, birding]
    senses: [wildlife.n.01]
    broader: [animal]
  dog:
    aliases: [dog]
    synonyms: [puppy, doggy, labrador retriever, golden retriever, terrier, beagle, poodle, pug,
      bulldog, collie, spaniel, dachshund, corgi, german shepherd, perro, chien, hund, cachorro]
    related: [leash, canine, pup, husky, labrador]
    senses: [dog.n.01]
    broader: [animal]
  cat:
    aliases: [cat]
    synonyms: [kitten, kitty, tabby, gato, gatto, katze, neko]
    related: [feline, whiskers, meow]
    senses: [cat.n.01]
    broader: [animal]
  horse:
    aliases: [horse]
    synonyms: [pony, foal, stallion, equine, caballo, cheval, cavallo, pferd]
    related: [equestrian, saddle, rodeo, stable]
    senses: [horse.n.01]
    broader: [animal]
  cow:
    aliases: [cow]
    synonyms: [cattle, heifer, vaca, vache, kuh]
    related: [bull, calf, pasture, dairy]
    senses: [cow.n.01, cattle.n.01]
    broader: [animal]
  sheep:
    aliases: [sheep]
    synonyms: [ewe, oveja, mouton, schaf]
    related: [lamb, wool, flock]
    senses: [sheep.n.01]
    broader: [animal]
  goat:
    aliases: [goat]
    synonyms: [cabra, chèvre, ziege]
    senses: [goat.n.01]
    broader: [animal]
  pig:
    aliases: [pig]
    synonyms: [piglet, swine, boar, cerdo, schwein]
    related: [hog]
    senses: [hog.n.03]
    broader: [animal]
  rabbit:
    aliases: [rabbit]
    synonyms: [bunny, hare, conejo, lapin]
    senses: [rabbit.n.01]
    broader: [animal]
  squirrel:
    aliases: [squirrel]
    synonyms: [chipmunk, ardilla, écureuil]
    related: [acorn]
    senses: [squirrel.n.01]
    broader: [animal]
  deer:
    aliases: [deer]
    synonyms: [stag, elk, moose, reindeer, ciervo]
    related: [antlers, fawn, doe]
    senses: [deer.n.01]
    broader: [animal]
  bear:
    aliases: [bear]
    synonyms: [grizzly, polar bear, brown bear, black bear, giant panda]
    related: [panda, cub]
    senses: [bear.n.01]
    broader: [animal]
  fox:
    aliases: [fox]
    synonyms: [red fox, zorro]
    related: [vixen]
    senses: [fox.n.01]
    broader: [animal]
  wolf:
    aliases: [wolf]
    synonyms: [grey wolf, gray wolf]
    related: [howl]
    senses: [wolf.n.01]
    broader: [animal]
  lion:
    aliases: [lion]
    synonyms: [lioness, löwe]
    related: [big cat, mane, safari]
    senses: [lion.n.01]
    broader: [animal]
  tiger:
    aliases: [tiger]
    synonyms: [tigress, tigre]
    related: [big cat]
    senses: [tiger.n.02]
    broader: [animal]
  elephant:
    aliases: [elephant]
    synonyms: [elefante]
    related: [tusk, safari]
    senses: [elephant.n.01]
    broader: [animal]
  giraffe:
    aliases: [giraffe]
    synonyms: [jirafa, girafe]
    related: [safari]
    senses: [giraffe.n.01]
    broader: [animal]
  zebra:
    aliases: [zebra]
    synonyms: [cebra]
    related: [safari]
    senses: [zebra.n.01]
    broader: [animal]
  monkey:
    aliases: [monkey]
    synonyms: [ape, gorilla, chimpanzee, orangutan, baboon, macaque, lemur]
    related: [primate]
    senses: [monkey.n.01, ape.n.01]
    broader: [animal]
  whale:
    aliases: [whale]
    synonyms: [humpback, orca, ballena]
    related: [whale watching]
    senses: [baleen_whale.n.01, sperm_whale.n.01, killer_whale.n.01]
    broader: [animal]
  dolphin:
    aliases: [dolphin]
    synonyms: [porpoise, delfín]
    senses: [dolphin.n.02]
    broader: [animal]
  bird:
    aliases: [bird]
    synonyms: [pigeon, sparrow, finch, crow, heron, egret, pelican, flamingo, peacock, hummingbird,
      woodpecker, kingfisher, goose, eagle, hawk, rooster, pájaro, aves, oiseau, vogel, uccello,
      pássaro]
    related: [feather, beak, birding, birdwatching, nest, wings, robin]
    senses: [bird.n.01]
    broader: [animal]
  duck:
    aliases: [duck]
    synonyms: [duckling, mallard, pato]
    related: [pond, waterfowl]
    senses: [duck.n.01]
    broader: [bird]
  swan:
    aliases: [swan]
    synonyms: [cygnet, cisne, cygne, schwan]
    senses: [swan.n.01]
    broader: [bird]
  gull:
    aliases: [gull]
    synonyms: [seagull, gaviota, mouette, möwe]
    related: [seabird]
    senses: [gull.n.02]
    broader: [bird]
  owl:
    aliases: [owl]
    synonyms: [owlet, búho, hibou, eule]
    senses: [owl.n.01]
    broader: [bird]
  parrot:
    aliases: [parrot]
    synonyms: [macaw, cockatoo, parakeet, budgie, lorikeet]
    senses: [parrot.n.01]
    broader: [bird]
  penguin:
    aliases: [penguin]
    synonyms: [pingüino]
    related: [antarctica]
    senses: [penguin.n.01]
    broader: [bird]
  fish:
    aliases: [fish]
    synonyms: [goldfish, koi, shark, clownfish, stingray, peces]
    related: [aquarium, reef, fishing]
    senses: [fish.n.01]
    broader: [animal]
  insect:
    aliases: [insect]
    synonyms: [beetle, ladybug, ladybird, dragonfly, damselfly, grasshopper, ant, wasp, moth,
      caterpillar, mantis, insecto, insecte]
    related: [bug, fly]
    senses: [insect.n.01]
    broader: [animal]
  butterfly:
    aliases: [butterfly]
    synonyms: [swallowtail, mariposa, papillon, farfalla, schmetterling, borboleta]
    related: [monarch, lepidoptera]
    senses: [butterfly.n.01]
    broader: [insect]
  bee:
    aliases: [bee]
    synonyms: [honeybee, bumblebee, abeja, abeille, biene]
    related: [pollen, hive]
    senses: [bee.n.01]
    broader: [insect]
  spider:
    aliases: [spider]
    synonyms: [tarantula, arachnid, araña, spinne]
    related: [cobweb, spiderweb]
    senses: [spider.n.01]
    broader: [animal]
  reptile:
    aliases: [reptile]
    synonyms: [snake, lizard, gecko, iguana, chameleon, turtle, tortoise, crocodile, alligator]
    senses: [reptile.n.01]
    broader: [animal]
  frog:
    aliases: [frog]
    synonyms: [toad, tree frog, frosch]
    related: [amphibian, tadpole]
    senses: [frog.n.01]
    broader: [animal]

  # Plants
  plant:
    aliases: [plant]
    synonyms: [flora, vegetation, fern, moss, ivy, shrub, houseplant, bamboo, planta, pflanze]
    related: [botanical, greenhouse, seedling]
    senses: [plant.n.02]
  flower:
    aliases: [flower]
    synonyms: [blossom, wildflower, bouquet, petal, daisy, orchid, dahlia, daffodil, hibiscus,
      water lily, sakura, flor, flores, fleur, fiore, fiori, blume, amaryllis, azalea, camellia,
      crocus, dandelion, geranium, hyacinth, hydrangea, magnolia, pansy, rhododendron]
    related: [bloom, floral, bud, pollen, lily, poppy]
    senses: [flower.n.01, flower.n.02]
    broader: [plant]
  rose:
    aliases: [rose]
    synonyms: [rosebud]
    related: [rosa]
    senses: [rose.n.01]
    broader: [flower]
  tulip:
    aliases: [tulip]
    synonyms: [tulipán, tulipe, tulpe]
    senses: [tulip.n.01]
    broader: [flower]
  sunflower:
    aliases: [sunflower]
    synonyms: [girasol, girasole, tournesol, sonnenblume]
    senses: [sunflower.n.01]
    broader: [flower]
  tree:
    aliases: [tree]
    synonyms: [oak, pine, birch, willow, sequoia, árbol, arbre, albero, árvore, baum, treetop]
    related: [branch, bark, maple, orchard]
    senses: [tree.n.01]
    broader: [plant]
  palm_tree:
    aliases: [palm tree]
    synonyms: [palmera, palmier, coconut palm]
    related: [palm, tropical]
    senses: [palm.n.03]
    broader: [tree]
  leaf:
    aliases: [leaf]
    synonyms: [foliage, hoja, feuille, foglia]
    senses: [leaf.n.01]
    broader: [plant]
  grass:
    aliases: [grass]
    synonyms: [lawn, hierba, herbe]
    related: [meadow, pasture]
    senses: [grass.n.01]
    broader: [plant]
  cactus:
    aliases: [cactus]
    synonyms: [saguaro, prickly pear, kaktus]
    related: [succulent]
    senses: [cactus.n.01]
    broader: [plant]
  mushroom:
    aliases: [mushroom]
    synonyms: [fungus, toadstool, champignon, pilz]
    senses: [mushroom.n.02, fungus.n.01]

  # Land and water
  landscape:
    aliases: [landscape]
    synonyms: [scenery, paisaje, paysage, paesaggio, paisagem, landschaft]
    related: [scenic, vista, valley, panorama, nature]
    senses: [landscape.n.01]
    broader: [outdoor]
  mountain:
    aliases: [mountain]
    synonyms: [alps, himalayas, rockies, dolomites, montaña, montagne, montagna, mountainside,
      mountaintop]
    related: [peak, summit, alpine, ridge, hill]
    senses: [mountain.n.01]
    broader: [outdoor]
  volcano:
    aliases: [volcano]
    synonyms: [volcán, vulkan]
    related: [lava, crater, eruption]
    senses: [volcano.n.02]
    broader: [mountain]
  canyon:
    aliases: [canyon]
    synonyms: [gorge, ravine]
    senses: [canyon.n.01]
    broader: [outdoor]
  cliff:
    aliases: [cliff]
    synonyms: [crag, acantilado, falaise]
    related: [bluff]
    senses: [cliff.n.01]
    broader: [outdoor]
  cave:
    aliases: [cave]
    synonyms: [cavern, grotto, stalactite, cueva]
    senses: [cave.n.01]
  rocks:
    aliases: [rocks]
    synonyms: [boulder, pebbles, rock formation]
    related: [stone, granite, sandstone]
    senses: [rock.n.01]
  desert:
    aliases: [desert]
    synonyms: [sahara, mojave, desierto, wüste]
    related: [dune, sand, arid]
    senses: [desert.n.01]
    broader: [outdoor]
  forest:
    aliases: [forest]
    synonyms: [woods, woodland, rainforest, jungle, bosque, forêt, wald, floresta]
    related: [trail]
    senses: [forest.n.01, forest.n.02]
    broader: [tree, outdoor]
  field:
    aliases: [field]
    synonyms: [meadow, pasture, prairie, grassland, cornfield]
    related: [wheat, crop, hay]
    senses: [field.n.01]
    broader: [outdoor]
  countryside:
    aliases: [countryside]
    synonyms: [rural, farmland, campagna]
    related: [village, pastoral]
    senses: [countryside.n.01]
    broader: [outdoor]
  farm:
    aliases: [farm]
    synonyms: [farmyard, ranch, farmhouse, granja, bauernhof]
    related: [barn, agriculture, harvest, tractor, vineyard]
    senses: [farm.n.01]
  garden:
    aliases: [garden]
    synonyms: [botanical garden, flowerbed, jardín, giardino, garten]
    related: [gardening, backyard]
    senses: [garden.n.01]
  park:
    aliases: [park]
    synonyms: [city park, parque, parc, parco]
    related: [playground, bench, picnic]
    senses: [park.n.02]
    broader: [outdoor]
  island:
    aliases: [island]
    synonyms: [islet, isla, île, isola, insel]
    related: [isle, archipelago]
    senses: [island.n.01]
  beach:
    aliases: [beach]
    synonyms: [seashore, playa, praia, plage, spiaggia]
    related: [sand, seaside, surf, strand]
    senses: [beach.n.01]
    broader: [outdoor]
  coast:
    aliases: [coast]
    synonyms: [coastline, shoreline, seaside, coastal]
    related: [shore, bay, tide, beach]
    senses: [seashore.n.01]
    broader: [outdoor]
  water:
    aliases: [water]
    synonyms: [agua, eau, acqua, wasser, puddle, splash, flood, waterfront]
    related: [ripples, droplet, wet]
    senses: [water.n.01, body_of_water.n.01]
  sea:
    aliases: [sea, ocean]
    synonyms: [seascape, océano, meer]
    related: [waves, beach, coast, tide, surf, mar, mer, mare]
    senses: [sea.n.01, ocean.n.01]
    broader: [water]
  lake:
    aliases: [lake]
    synonyms: [pond, loch, lagoon, lago, lac]
    related: [reservoir, lakeside]
    senses: [lake.n.01]
    broader: [water]
  river:
    aliases: [river]
    synonyms: [creek, brook, rapids, rivière, fiume, fluss]
    related: [stream, riverside, riverbank]
    senses: [river.n.01]
    broader: [water]
  canal:
    aliases: [canal]
    synonyms: [gracht, kanal]
    related: [narrowboat, gondola, towpath]
    senses: [canal.n.03]
    broader: [water]
  waterfall:
    aliases: [waterfall]
    synonyms: [cascada, cascata, cachoeira, wasserfall]
    related: [falls, cascade]
    senses: [waterfall.n.01]
    broader: [water]
  underwater:
    aliases: [underwater]
    synonyms: [coral reef, scuba, snorkeling]
    related: [diving, coral, reef]
    senses: [submerged.s.01]
    broader: [water]
  ice:
    aliases: [ice]
    synonyms: [icicle, iceberg, glacier, hielo]
    related: [frozen, frost, icy]
    senses: [ice.n.01]

  # Sky, weather and time
  sky:
    aliases: [sky]
    synonyms: [blue sky, cielo, ciel, céu, himmel]
    related: [horizon]
    senses: [sky.n.01]
  clouds:
    aliases: [clouds, cloud]
    synonyms: [cloudy, overcast, cumulus, cloudscape, nubes, nuages, nuvole, wolken]
    related: [storm]
    senses: [cloud.n.02]
    broader: [sky]
  sun:
    aliases: [sun]
    synonyms: [sunbeam, sun rays, soleil, sonne]
    related: [sunshine, sunlight, sol]
    senses: [sun.n.01]
  sunset:
    aliases: [sunset]
    synonyms: [sundown, atardecer, puesta de sol, pôr do sol, coucher de soleil, tramonto,
      sonnenuntergang]
    related: [dusk, twilight, golden hour]
    senses: [sunset.n.01, sunset.n.02]
    broader: [sky]
    cue: twilight
  sunrise:
    aliases: [sunrise]
    synonyms: [daybreak, amanecer, lever de soleil, sonnenaufgang]
    related: [dawn, morning]
    senses: [dawn.n.01, sunrise.n.02]
    broader: [sky]
  moon:
    aliases: [moon]
    synonyms: [full moon, lunar eclipse, lune, mond]
    related: [moonlight, lunar, luna]
    senses: [moon.n.01]
    broader: [sky]
  stars:
    aliases: [starry sky]
    synonyms: [milky way, star trails, constellation, starry night, nebula]
    related: [stars, astronomy, astrophotography, galaxy]
    senses: [star.n.01]
    broader: [sky]
  aurora:
    aliases: [aurora borealis]
    synonyms: [northern lights, aurora australis]
    related: [aurora]
    senses: [aurora.n.02]
    broader: [sky]
  rainbow:
    aliases: [rainbow]
    synonyms: [arcoíris, arc-en-ciel, arcobaleno, regenbogen]
    senses: [rainbow.n.01]
  rain:
    aliases: [rain]
    synonyms: [rainy, raining, raindrop, downpour, drizzle, lluvia, pluie, pioggia, chuva]
    related: [umbrella, puddle, wet, monsoon]
    senses: [rain.n.01]
  snow:
    aliases: [snow]
    synonyms: [snowy, snowing, snowfall, snowflake, snowman, blizzard, nieve, neige, schnee,
      snowbank, snowdrift]
    related: [winter, skiing, sled, neve]
    senses: [snow.n.01, snow.n.02]
  fog:
    aliases: [fog]
    synonyms: [mist, foggy, misty, niebla, brouillard, nebbia, nebel]
    related: [haze]
    senses: [fog.n.01]
  storm:
    aliases: [storm]
    synonyms: [thunderstorm, stormy, hurricane, tornado, tormenta]
    related: [thunder, lightning]
    senses: [storm.n.01]
  lightning:
    aliases: [lightning]
    synonyms: [thunderbolt, relámpago]
    related: [thunder]
    senses: [lightning.n.01]
  fire:
    aliases: [fire]
    synonyms: [flame, bonfire, campfire, wildfire, fuego, feuer]
    related: [burning, blaze, smoke, fireplace]
    senses: [fire.n.01, fire.n.03]
  smoke:
    aliases: [smoke]
    synonyms: [humo, fumée]
    related: [smoking, cigarette, chimney]
    senses: [smoke.n.01]
  day:
    aliases: [daytime]
    synonyms: [daylight, midday, noon]
    related: [sunny, afternoon, sunshine]
    senses: [day.n.04]
    cue: day
  night:
    aliases: [night]
    synonyms: [nighttime, night shot, midnight, noche, nuit, notte, nacht, noite, moonlight]
    related: [dark, stars, nightlife]
    senses: [night.n.01]
    cue: night
  spring:
    aliases: [spring]
    synonyms: [springtime, primavera, printemps, frühling]
    related: [blossom, bud]
    senses: [spring.n.01]
  summer:
    aliases: [summer]
    synonyms: [summertime, verano, verão, été]
    senses: [summer.n.01]
  autumn:
    aliases: [autumn]
    synonyms: [autumnal, fall foliage, fall colors, otoño, automne, autunno, herbst, outono]
    related: [fall]
    senses: [fall.n.01]
  winter:
    aliases: [winter]
    synonyms: [wintertime, wintry, invierno, hiver, inverno]
    related: [snow, frost, cold]
    senses: [winter.n.01]

  # Places and buildings
  indoor:
    aliases: [indoor, indoors]
    synonyms: [interior, bathroom, classroom, auditorium]
    related: [inside, room, ceiling]
    senses: [indoor.a.01]
    cue: indoor
  outdoor:
    aliases: [outdoor, outdoors]
    synonyms: [open air, backyard, playground, valley, hillside, wetland, marsh, shore, sidewalk]
    related: [outside, nature, sky, street]
    senses: [outdoor.a.01, outdoors.n.01]
    cue: outdoor
  city:
    aliases: [city]
    synonyms: [downtown, urban, ciudad, città, cidade, stadt]
    related: [town, metropolis, street]
    senses: [city.n.01]
  skyline:
    aliases: [skyline]
    synonyms: [cityscape]
    related: [skyscraper, downtown]
    senses: [skyline.n.01]
    broader: [city]
  village:
    aliases: [village]
    synonyms: [dorf, aldea]
    related: [hamlet, cottage]
    senses: [village.n.02]
  street:
    aliases: [street]
    synonyms: [alley, sidewalk, crosswalk, calle, straße]
    related: [avenue, pedestrian, traffic]
    senses: [street.n.01]
    broader: [outdoor]
  road:
    aliases: [road]
    synonyms: [highway, freeway, motorway, carretera]
    related: [road trip, asphalt, traffic]
    senses: [road.n.01]
    broader: [outdoor]
  building:
    aliases: [building]
    synonyms: [architecture, facade, barn, edificio, arquitectura, architettura, architektur,
      gebäude, apartment building, post office, warehouse]
    related: [roof, hotel, construction]
    senses: [building.n.01]
  house:
    aliases: [house]
    synonyms: [cottage, bungalow, mansion, villa, maison]
    related: [home, porch, casa]
    senses: [house.n.01]
    broader: [building]
  skyscraper:
    aliases: [skyscraper]
    synonyms: [high-rise, rascacielos]
    senses: [skyscraper.n.01]
    broader: [building]
  church:
    aliases: [church]
    synonyms: [cathedral, chapel, basilica, iglesia, église, chiesa, kirche, igreja]
    related: [abbey, steeple, altar, stained glass]
    senses: [church.n.02]
    broader: [building]
  temple:
    aliases: [temple]
    synonyms: [pagoda, templo]
    related: [shrine]
    senses: [temple.n.01]
    broader: [building]
  mosque:
    aliases: [mosque]
    synonyms: [masjid, minaret, mezquita]
    senses: [mosque.n.01]
    broader: [building]
  castle:
    aliases: [castle]
    synonyms: [fortress, palace, château, castillo, castello, schloss]
    related: [fort, medieval, moat]
    senses: [castle.n.02, palace.n.01]
    broader: [building]
  tower:
    aliases: [tower]
    synonyms: [belfry, torre, turm]
    related: [spire]
    senses: [tower.n.01]
  lighthouse:
    aliases: [lighthouse]
    synonyms: [leuchtturm, phare]
    related: [beacon, faro]
    senses: [beacon.n.03]
    broader: [building]
  windmill:
    aliases: [windmill]
    synonyms: [wind turbine, windmühle]
    related: [wind farm]
    senses: [windmill.n.01]
  bridge:
    aliases: [bridge]
    synonyms: [viaduct, footbridge, puente, pont, ponte, brücke]
    related: [overpass]
    senses: [bridge.n.01]
  ruins:
    aliases: [ruins]
    synonyms: [ruinas, ruine]
    related: [abandoned, derelict, urbex, archaeology]
    senses: [ruin.n.02]
  monument:
    aliases: [monument]
    synonyms: [war memorial, obelisk, monumento]
    related: [memorial, landmark]
    senses: [memorial.n.03]
  fountain:
    aliases: [fountain]
    synonyms: [fontaine, fontana, brunnen]
    related: [fuente]
    senses: [fountain.n.01]
  cemetery:
    aliases: [cemetery]
    synonyms: [graveyard, gravestone, tombstone, headstone, cementerio, friedhof]
    related: [grave, tomb]
    senses: [cemetery.n.01]
  harbor:
    aliases: [harbor]
    synonyms: [harbour, seaport, hafen]
    related: [port, marina, dock, quay, wharf]
    senses: [seaport.n.01]
  pier:
    aliases: [pier]
    synonyms: [jetty, muelle]
    related: [boardwalk, dock]
    senses: [pier.n.01]
  airport:
    aliases: [airport]
    synonyms: [airfield, aeropuerto, aéroport, flughafen]
    related: [runway, terminal]
    senses: [airport.n.01]
  station:
    aliases: [train station]
    synonyms: [railway station, subway station, metro station, bahnhof, gare]
    related: [station, platform]
    senses: [railway_station.n.01]
  factory:
    aliases: [factory]
    synonyms: [refinery, power plant, steelworks, fábrica]
    related: [industrial, industry, warehouse]
    senses: [factory.n.01]
  stadium:
    aliases: [stadium]
    synonyms: [ballpark, estadio, stadion]
    related: [arena]
    senses: [stadium.n.01]
  museum:
    aliases: [museum]
    synonyms: [art gallery, museo, musée]
    related: [exhibition, gallery]
    senses: [museum.n.01]
  market:
    aliases: [market]
    synonyms: [marketplace, bazaar, souk, mercado, marché, mercato]
    related: [stall, vendor]
    senses: [marketplace.n.02]
  shop:
    aliases: [shop]
    synonyms: [store, storefront, supermarket, shopping mall, tienda, mall]
    related: [shopping, boutique]
    senses: [shop.n.01]
  restaurant:
    aliases: [restaurant]
    synonyms: [diner, bistro, café, coffee shop, pizzeria, restaurante, ristorante]
    related: [menu, waiter, pub]
    senses: [restaurant.n.01]
  kitchen:
    aliases: [kitchen]
    synonyms: [küche]
    related: [stove, oven, cooking, cocina]
    senses: [kitchen.n.01]
    broader: [indoor]
  bedroom:
    aliases: [bedroom]
    synonyms: [dormitorio]
    related: [bed, pillow]
    senses: [bedroom.n.01]
    broader: [indoor]
  living_room:
    aliases: [living room]
    synonyms: [sitting room]
    related: [sofa, couch, lounge]
    senses: [living_room.n.01]
    broader: [indoor]
  office:
    aliases: [office]
    synonyms: [cubicle, oficina]
    related: [desk, workspace]
    senses: [office.n.01]
  swimming_pool:
    aliases: [swimming pool]
    synonyms: [poolside, piscina, piscine]
    related: [pool]
    senses: [swimming_pool.n.01]
  window:
    aliases: [window]
    synonyms: [ventana, fenêtre, finestra, fenster, janela]
    related: [shutters, curtain]
    senses: [window.n.01]
  door:
    aliases: [door]
    synonyms: [doorway, puerta, tür]
    related: [entrance, doorknob, porta]
    senses: [door.n.01]
  stairs:
    aliases: [stairs]
    synonyms: [staircase, stairway, stairwell, escalera, escalier, treppe]
    related: [steps, escalator]
    senses: [stairway.n.01]

  # Vehicles
  vehicle:
    aliases: [vehicle]
    synonyms: [tractor, vehículo]
    related: [transport, transportation, traffic]
    senses: [vehicle.n.01]
  car:
    aliases: [car]
    synonyms: [automobile, taxi, sedan, jeep, limousine, coche, voiture]
    related: [auto, parking, driving, traffic, ferrari, porsche, bmw, volkswagen, chevrolet]
    senses: [car.n.01]
    broader: [vehicle]
  truck:
    aliases: [truck]
    synonyms: [lorry, pickup truck, fire engine, camión]
    related: [van]
    senses: [truck.n.01]
    broader: [vehicle]
  bus:
    aliases: [bus]
    synonyms: [minibus, double-decker, autobús, ônibus]
    related: [bus stop]
    senses: [bus.n.01]
    broader: [vehicle]
  train:
    aliases: [train]
    synonyms: [locomotive, tren, treno, trem]
    related: [railway, railroad, subway, metro]
    senses: [train.n.01]
    broader: [vehicle]
  tram:
    aliases: [tram]
    synonyms: [streetcar, tramway, tranvía]
    related: [trolley, light rail]
    senses: [streetcar.n.01]
    broader: [vehicle]
  bicycle:
    aliases: [bicycle]
    synonyms: [mountain bike, bmx, bicicleta, vélo, fahrrad, fiets]
    related: [bike]
    senses: [bicycle.n.01]
    broader: [vehicle]
  motorcycle:
    aliases: [motorcycle]
    synonyms: [motorbike, moped, vespa, motocicleta, motorrad]
    related: [scooter, biker, moto, motocross]
    senses: [motorcycle.n.01]
    broader: [vehicle]
  boat:
    aliases: [boat, ship]
    synonyms: [sailboat, yacht, ferry, canoe, kayak, barco, bateau, schiff]
    related: [sailing, cruise, harbor]
    senses: [boat.n.01, ship.n.01]
    broader: [vehicle]
  airplane:
    aliases: [airplane]
    synonyms: [aeroplane, plane, aircraft, airliner, biplane, avión, flugzeug]
    related: [jet, aviation, airshow, boeing, airbus]
    senses: [airplane.n.01]
    broader: [vehicle]
  helicopter:
    aliases: [helicopter]
    synonyms: [helicóptero, hubschrauber]
    related: [chopper]
    senses: [helicopter.n.01]
    broader: [vehicle]
  hot_air_balloon:
    aliases: [hot air balloon]
    synonyms: [ballooning, montgolfière]
    related: [balloon]
    senses: [hot-air_balloon.n.01]
    broader: [vehicle]

  # Food and drink
  food:
    aliases: [food]
    synonyms: [meal, breakfast, snack, pasta, noodles, soup, salad, sandwich, cheese, taco, hot dog,
      comida, cibo, nourriture, cuisine]
    related: [lunch, dinner, cooking, recipe, delicious]
    senses: [food.n.02, nutriment.n.01]
  fruit:
    aliases: [fruit]
    synonyms: [strawberry, banana, grapes, pear, watermelon, pineapple, raspberry, blueberry, fruta,
      frutta]
    related: [apple, lemon, cherry, peach, berry]
    senses: [edible_fruit.n.01]
    broader: [food]
  vegetable:
    aliases: [vegetable]
    synonyms: [tomato, carrot, broccoli, cabbage, onion, potato, asparagus, verdura, légumes]
    related: [veggie, pumpkin, salad]
    senses: [vegetable.n.01]
    broader: [food]
  bread:
    aliases: [bread]
    synonyms: [baguette, sourdough, bagel, croissant]
    related: [loaf, bakery, toast]
    senses: [bread.n.01]
    broader: [food]
  meat:
    aliases: [meat]
    synonyms: [steak, beef, pork, bacon, sausage, carne]
    related: [barbecue, bbq, grill]
    senses: [meat.n.01]
    broader: [food]
  seafood:
    aliases: [seafood]
    synonyms: [shellfish, mariscos]
    related: [oyster, shrimp, lobster, crab]
    senses: [seafood.n.01]
    broader: [food]
  pizza:
    aliases: [pizza]
    related: [pepperoni]
    senses: [pizza.n.01]
    broader: [food]
  burger:
    aliases: [burger]
    synonyms: [hamburger, cheeseburger]
    related: [fries, fast food]
    senses: [hamburger.n.01]
    broader: [food]
  sushi:
    aliases: [sushi]
    synonyms: [sashimi, nigiri]
    related: [maki]
    senses: [sushi.n.01]
    broader: [food]
  dessert:
    aliases: [dessert]
    synonyms: [cookie, pastry, pudding, doughnut, donut, macaron, candy, postre]
    related: [chocolate, pie, sweets, baking]
    senses: [dessert.n.01]
    broader: [food]
  cake:
    aliases: [cake]
    synonyms: [cupcake, cheesecake, gâteau, kuchen]
    related: [frosting, icing, baking]
    senses: [cake.n.03]
    broader: [dessert]
  ice_cream:
    aliases: [ice cream]
    synonyms: [gelato, sorbet, sundae, helado]
    senses: [ice_cream.n.01]
    broader: [dessert]
  drink:
    aliases: [drink]
    synonyms: [beverage, juice, smoothie, lemonade, whisky, bebida]
    related: [bottle, bar]
    senses: [beverage.n.01]
  coffee:
    aliases: [coffee]
    synonyms: [espresso, cappuccino, latte, kaffee]
    related: [café, barista, mug]
    senses: [coffee.n.01]
    broader: [drink]
  tea:
    aliases: [tea]
    synonyms: [matcha, chai]
    related: [teapot, teacup]
    senses: [tea.n.01]
    broader: [drink]
  beer:
    aliases: [beer]
    synonyms: [lager, cerveza, bière, bier, birra]
    related: [ale, pint, brewery, pub]
    senses: [beer.n.01]
    broader: [drink]
  wine:
    aliases: [wine]
    synonyms: [champagne, vino, wein, vinho]
    related: [winery, vineyard]
    senses: [wine.n.01]
    broader: [drink]
  cocktail:
    aliases: [cocktail]
    synonyms: [mojito, martini]
    related: [margarita, bartender]
    senses: [cocktail.n.01]
    broader: [drink]

  # Sports and outings
  sport:
    aliases: [sport]
    synonyms: [athlete, athletics, volleyball, rugby, hockey, boxing, gymnastics, american football,
      deporte, wrestling]
    related: [football, tournament, championship, race, team]
    senses: [sport.n.01]
  soccer:
    aliases: [soccer]
    synonyms: [fútbol, futebol, fußball]
    related: [football, goalkeeper]
    senses: [soccer.n.01]
    broader: [sport]
  basketball:
    aliases: [basketball]
    synonyms: [baloncesto]
    related: [nba, hoop]
    senses: [basketball.n.01]
    broader: [sport]
  baseball:
    aliases: [baseball]
    synonyms: [béisbol]
    related: [mlb, ballpark, softball]
    senses: [baseball.n.01]
    broader: [sport]
  tennis:
    aliases: [tennis]
    related: [racket, wimbledon]
    senses: [tennis.n.01]
    broader: [sport]
  golf:
    aliases: [golf]
    synonyms: [golfer, golfing]
    related: [fairway]
    senses: [golf.n.01]
    broader: [sport]
  running:
    aliases: [running]
    synonyms: [jogging, marathon]
    related: [runner, triathlon]
    senses: [run.n.07]
    broader: [sport]
  cycling:
    aliases: [cycling]
    synonyms: [cyclist, biking, peloton, ciclismo]
    related: [bike]
    senses: [cycling.n.01]
    broader: [sport, bicycle]
  swimming:
    aliases: [swimming]
    synonyms: [swimmer, natación]
    related: [swim, pool]
    senses: [swimming.n.01]
  surfing:
    aliases: [surfing]
    synonyms: [surfer, windsurfing, kitesurfing]
    related: [surf, surfboard]
    senses: [surfing.n.01]
    broader: [sport]
  skiing:
    aliases: [skiing]
    synonyms: [skier, snowboarding, snowboarder, ski, snowboard]
    related: [piste]
    senses: [skiing.n.01]
    broader: [sport]
  skateboarding:
    aliases: [skateboarding]
    synonyms: [skateboarder, skatepark]
    related: [skateboard, skater]
    senses: [skateboarding.n.01]
    broader: [sport]
  climbing:
    aliases: [climbing]
    synonyms: [rock climbing, bouldering, mountaineering]
    related: [climber]
    senses: [rock_climbing.n.01]
    broader: [sport]
  hiking:
    aliases: [hiking]
    synonyms: [hike, hiker, trekking, senderismo, wandern]
    related: [trail, backpacking]
    senses: [hike.n.01]
    broader: [outdoor]
  camping:
    aliases: [camping]
    synonyms: [campsite, campground]
    related: [tent, campfire, camp]
    senses: [camping.n.01]
  fishing:
    aliases: [fishing]
    synonyms: [fisherman, angling, angler, pesca]
    senses: [fishing.n.01]

  # Events
  wedding:
    aliases: [wedding]
    synonyms: [bride, bridesmaid, boda, mariage, hochzeit, casamento, matrimonio]
    related: [groom, bridal, marriage]
    senses: [wedding.n.01]
  birthday:
    aliases: [birthday]
    synonyms: [bday, cumpleaños, geburtstag, compleanno]
    senses: [birthday.n.01]
  party:
    aliases: [party]
    synonyms: [fête]
    related: [celebration, nightclub, fiesta]
    senses: [party.n.04]
  concert:
    aliases: [concert]
    synonyms: [live music, gig, concierto, konzert]
    related: [band, singer, stage, musician]
    senses: [concert.n.01]
  festival:
    aliases: [festival]
    synonyms: [carnival, carnaval]
    related: [fair, fest]
    senses: [festival.n.02]
  parade:
    aliases: [parade]
    synonyms: [procession, desfile]
    related: [marching band]
    senses: [parade.n.01]
  protest:
    aliases: [protest]
    synonyms: [protester, protest march, manifestación]
    related: [demonstration, rally, activism]
    senses: [protest.n.02]
  graduation:
    aliases: [graduation]
    related: [commencement, diploma, graduate]
    senses: [commencement.n.02]
  christmas:
    aliases: [christmas]
    synonyms: [xmas, navidad, weihnachten, natale]
    related: [santa, noël, ornament]
    senses: [christmas.n.01]
  halloween:
    aliases: [halloween]
    synonyms: [jack-o'-lantern, trick or treat]
    related: [pumpkin, spooky]
    senses: [halloween.n.01]
  fireworks:
    aliases: [fireworks]
    synonyms: [pyrotechnics, fuegos artificiales, feu d'artifice, feuerwerk, hanabi]
    related: [sparkler]
    senses: [firework.n.01]
  dance:
    aliases: [dance]
    synonyms: [dancing, dancer, ballet, ballerina, flamenco, danza]
    related: [tango]
    senses: [dancing.n.01]

  # Things and art
  musical_instrument:
    aliases: [musical instrument]
    synonyms: [piano, violin, cello, drums, trumpet, saxophone, accordion, flute]
    related: [musician, orchestra]
    senses: [musical_instrument.n.01]
  guitar:
    aliases: [guitar]
    synonyms: [guitarist, guitarra, gitarre]
    senses: [guitar.n.01]
    broader: [musical_instrument]
  book:
    aliases: [book]
    synonyms: [bookshelf, paperback, libro, livre, buch]
    related: [library, reading, bookstore]
    senses: [book.n.01, book.n.02]
  toy:
    aliases: [toy]
    synonyms: [doll, lego, teddy bear, action figure, plushie, juguete, jouet]
    related: [figurine]
    senses: [plaything.n.01]
  computer:
    aliases: [computer]
    synonyms: [laptop, macbook, imac, ordenador]
    related: [keyboard, monitor]
    senses: [computer.n.01]
  phone:
    aliases: [phone]
    synonyms: [telephone, payphone]
    related: [smartphone, cellphone]
    senses: [telephone.n.01]
  furniture:
    aliases: [furniture]
    synonyms: [chair, sofa, couch, armchair, muebles]
    related: [table, desk, cabinet]
    senses: [furniture.n.01]
  clock:
    aliases: [clock]
    synonyms: [wristwatch, clock tower, reloj, horloge]
    related: [watch]
    senses: [clock.n.01]
  candle:
    aliases: [candle]
    synonyms: [candlelight, bougie, kerze]
    senses: [candle.n.01]
  flag:
    aliases: [flag]
    synonyms: [bandera, drapeau, bandiera]
    related: [banner]
    senses: [flag.n.01]
  sign:
    aliases: [sign]
    synonyms: [signage, signpost, billboard, road sign, neon sign]
    related: [lettering, neon]
    senses: [sign.n.02, signboard.n.01]
  artwork:
    aliases: [artwork]
    synonyms: [mosaic, collage, art installation]
    related: [art, arte, kunst]
    senses: [work_of_art.n.01]
  painting:
    aliases: [painting]
    synonyms: [watercolor, oil painting, fresco, pintura, peinture]
    related: [canvas, mural]
    senses: [painting.n.01]
    broader: [artwork]
  drawing:
    aliases: [drawing]
    synonyms: [sketch, illustration, doodle, dibujo, dessin]
    related: [sketchbook, cartoon]
    senses: [drawing.n.02]
    broader: [artwork]
  sculpture:
    aliases: [sculpture]
    synonyms: [statue, escultura, estatua, skulptur]
    related: [carving, bronze]
    senses: [sculpture.n.01]
    broader: [artwork]
  graffiti:
    aliases: [graffiti]
    synonyms: [street art, grafiti]
    related: [mural, stencil, spray paint]
    senses: [graffito.n.01]
  handicraft:
    aliases: [handicraft]
    synonyms: [knitting, crochet, embroidery, quilt, origami, pottery, knit, knitted, quilting,
      patchwork, needlework, cross stitch, amigurumi]
    related: [handmade, craft, sewing, yarn]
    senses: [handicraft.n.01]

  # Kinds of picture
  black_and_white:
    aliases: [black and white]
    synonyms: [b&w, bw, bnw, black white, monochrome, grayscale, blanco y negro, noir et blanc]
    related: [mono]
    senses: [black-and-white.a.01]
  macro:
    aliases: [macro]
    synonyms: [close-up, makro]
    related: [detail]
    senses: [closeup.n.01]
    cue: macro
  bokeh:
    aliases: [bokeh]
    synonyms: [shallow depth of field]
    related: [dof, depth of field]
    senses: [blur.n.01]
    cue: shallow_focus
  long_exposure:
    aliases: [long exposure]
    synonyms: [light trails, light painting, slow shutter]
    related: [motion blur]
    senses: [time_exposure.n.01]
  silhouette:
    aliases: [silhouette]
    synonyms: [silueta]
    related: [backlit, contraluz]
    senses: [silhouette.n.01]
  reflection:
    aliases: [reflection]
    synonyms: [reflejo, reflet, riflesso, spiegelung]
    related: [mirror, puddle]
    senses: [reflection.n.05]
  shadow:
    aliases: [shadow]
    synonyms: [sombra, schatten]
    related: [shade]
    senses: [shadow.n.01]
  aerial:
    aliases: [aerial view]
    synonyms: [aerial, bird's eye view]
    related: [drone, from above]
    senses: [bird's_eye_view.n.01]
  panorama:
    aliases: [panorama]
    synonyms: [panoramic, pano]
    senses: [panorama.n.02]
  still_life:
    aliases: [still life]
    synonyms: [bodegón, nature morte, stillleben]
    related: [tabletop]
    senses: [still_life.n.01]
  abstract:
    aliases: [abstract]
    synonyms: [abstracto, abstrait]
    related: [pattern, texture, minimalism]
    senses: [abstraction.n.04]
    abstract: true
  screenshot:
    aliases: [screenshot]
    synonyms: [screen capture, screengrab]

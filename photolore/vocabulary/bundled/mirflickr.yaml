# The 24 concepts of MIRFLICKR-25000 (Huiskes and Lew, 2008). One counts if it is visible at all.
# The words are model-written, from general knowledge of how people tag.
name: mirflickr
concepts:
  animals:
    aliases: [animal]
    synonyms: [animals, pet, wildlife, fauna, mammal, cat, kitten, kitty, feline, horse, pony, cow,
      sheep, goat, pig, deer, squirrel, rabbit, bunny, monkey, gorilla, lion, tiger, leopard, bear,
      elephant, giraffe, zebra, fox, wolf, fish, jellyfish, shark, dolphin, frog, lizard, snake,
      turtle, reptile, insect, bug, bee, butterfly, dragonfly, ladybug, moth, spider, snail, gato,
      gatto, katze, neko, animales, animali, animaux, tier, mariposa, papillon, caballo]
    related: [zoo, aquarium, safari, farm, fur, paw, whiskers, tail, wings, wild, cute, underwater]
    senses: [animal.n.01]
  baby:
    aliases: [baby]
    synonyms: [infant, newborn, toddler, bebe, bébé, neonato]
    related: [child, kid, children, son, daughter, mother, family, niño, bambino, criança, cute]
    senses: [baby.n.01]
    broader: [people]
  bird:
    aliases: [bird]
    synonyms: [seagull, gull, duck, goose, swan, pigeon, dove, owl, eagle, hawk, falcon, heron,
      egret, pelican, flamingo, parrot, peacock, penguin, sparrow, robin, finch, crow, raven,
      hummingbird, woodpecker, kingfisher, rooster, hen, pájaro, ave, aves, oiseau, vogel, uccello,
      pássaro, gaviota]
    related: [feather, wings, beak, birding, flight, flying, nest, wildlife]
    senses: [bird.n.01]
    broader: [animals]
  car:
    aliases: [car]
    synonyms: [automobile, auto, taxi, jeep, sedan, convertible, ford, chevrolet, chevy, cadillac,
      volkswagen, vw, bmw, mercedes, porsche, ferrari, fiat, audi, toyota, honda, coche, carro,
      voiture]
    related: [traffic, parking, street, road, highway, driving, racing, vehicle, truck, van, wheel,
      chrome, garage]
    senses: [car.n.01]
    broader: [transport]
  clouds:
    aliases: [clouds, cloud]
    synonyms: [cloudy, overcast, cumulus, cloudscape, nubes, nuages, nuvole, nuvens, wolken]
    related: [sky, storm, weather, sunset, sunrise, landscape, hdr, horizon, mountain, cielo,
      rainbow, lightning, field, seascape, skyline, panorama]
    senses: [cloud.n.02]
    broader: [sky]
  dog:
    aliases: [dog]
    synonyms: [puppy, pup, doggy, canine, hound, terrier, labrador, retriever, beagle, poodle, pug,
      bulldog, collie, spaniel, husky, chihuahua, dachshund, corgi, greyhound, pitbull, perro,
      chien, hund, cachorro, cão]
    related: [pet, paw, leash]
    senses: [dog.n.01]
    broader: [animals]
  female:
    aliases: [female, woman]
    synonyms: [women, girl, lady, mother, mom, daughter, sister, wife, bride, girlfriend, actress,
      mujer, chica, femme, fille, donna, ragazza, frau, mulher, menina]
    related: [portrait, selfportrait, self, me, model, fashion, beauty, dress, skirt, hair, blonde,
      brunette, redhead, makeup, lips, legs, heels, face, smile, sexy, pretty, wedding, couple,
      dancer, cosplay, people, family, friends, child, retrato, 365days]
    senses: [woman.n.01, girl.n.01, female.n.02]
    broader: [people]
  flower:
    aliases: [flower]
    synonyms: [blossom, bloom, petal, floral, bouquet, rose, tulip, daisy, lily, orchid, sunflower,
      poppy, dahlia, daffodil, lotus, hibiscus, magnolia, gerbera, dandelion, wildflower, sakura,
      flor, flores, fleur, fleurs, fiore, fiori, blume]
    related: [garden, spring, macro, pink, purple, yellow, bee, butterfly, pollen, bud, flora,
      botanical, plant, vase, primavera]
    senses: [flower.n.01, flower.n.02]
    broader: [plant_life]
  food:
    aliases: [food]
    synonyms: [meal, breakfast, lunch, dinner, dessert, snack, cake, cupcake, cookie, chocolate,
      candy, pie, bread, cheese, pizza, pasta, soup, salad, sandwich, burger, sushi, bento, rice,
      noodles, meat, pork, beef, bacon, seafood, fruit, strawberry, banana, vegetable, tomato,
      ice cream, comida, cibo, nourriture]
    related: [cooking, baking, recipe, homemade, delicious, yummy, tasty, vegan, vegetarian, sweet,
      sugar, cream, egg, apple, lemon, coffee, tea, drink, restaurant, kitchen, plate, eat, market]
    senses: [food.n.01, food.n.02]
  indoor:
    aliases: [indoor, indoors]
    synonyms: [inside, interior, room, kitchen, bedroom, bathroom, living room, office, studio,
      hallway, desk, bed, sofa, couch]
    related: [home, table, chair, furniture, lamp, mirror, ceiling, floor, museum, library,
      restaurant, bar, party, concert, subway, computer, laptop, mac, book, toy, doll, lego,
      handmade, craft, knitting, still life, food, cake, coffee, cat, kitten, selfportrait, self,
      me, portrait, 365days, strobist, flash]
    senses: [indoor.a.01, room.n.01]
    cue: indoor
  lake:
    aliases: [lake]
    synonyms: [pond, loch, lagoon, reservoir, lago, lac, lagoa, laguna]
    related: [reflection, water, dock, pier, boat, canoe, duck, swan, mountain, calm, landscape]
    senses: [lake.n.01]
    broader: [water]
  male:
    aliases: [male, man]
    synonyms: [men, boy, guy, gentleman, father, dad, son, brother, husband, groom, boyfriend,
      beard, mustache, hombre, chico, homme, garçon, uomo, ragazzo, mann, homem, menino]
    related: [portrait, selfportrait, self, me, people, candid, street, musician, guitar, band,
      concert, live, soldier, police, worker, football, soccer, baseball, skateboard, sport, crowd,
      protest, couple, wedding, family, friends, child, hat, face, retrato, 365days]
    senses: [man.n.01, male_child.n.01, male.n.02]
    broader: [people]
  night:
    aliases: [night]
    synonyms: [nighttime, nightshot, midnight, nocturnal, moonlight, fireworks, noche, nuit, notte,
      nacht, noite, nocturna]
    related: [dark, lights, moon, stars, neon, longexposure, evening, dusk, twilight, streetlight,
      lightpainting, light trails, nightlife, concert, fire, lightning, skyline, luna, luces]
    senses: [night.n.01]
    cue: night
  people:
    aliases: [people, person]
    synonyms: [human, crowd, child, children, kid, family, friends, couple, musician, singer,
      dancer, pedestrian, tourist, gente, persona, personas, pessoas, gens, menschen]
    related: [self, me, face, hand, feet, legs, hair, smile, candid, street, model, fashion,
      party, wedding, concert, band, live, festival, parade, protest, dance, sport, football,
      costume, cosplay, tattoo, walking, jump, silhouette, photographer, 365days]
    senses: [people.n.01, person.n.01]
    cue: people
  plant_life:
    aliases: [plant, plant life]
    synonyms: [flora, vegetation, foliage, leaf, leaves, grass, lawn, meadow, bush, shrub, fern,
      moss, ivy, cactus, garden, planta, plante, pflanze, hoja, feuille, jardín]
    related: [nature, green, park, field, farm, countryside, rural, landscape, spring, autumn, fall,
      botanical, dew, mushroom, berry, insect, butterfly, bee, hiking, mountain, naturaleza,
      natura, natureza, verde]
    senses: [plant.n.02, vegetation.n.01]
  portrait:
    aliases: [portrait]
    synonyms: [selfportrait, selfie, headshot, portraiture, retrato, ritratto, porträt,
      autorretrato, autoportrait]
    related: [face, self, me, eyes, smile, lips, hair, beard, glasses, makeup, model, beauty, girl,
      woman, man, boy, child, kid, baby, blonde, studio, strobist, 365days]
    senses: [portrait.n.02]
    broader: [people]
    cue: portrait
  river:
    aliases: [river]
    synonyms: [stream, creek, brook, canal, riverside, rapids, thames, seine, danube, río, rivière,
      fleuve, fiume, fluss]
    related: [waterfall, bridge, water, reflection, boat, valley, flood]
    senses: [river.n.01, stream.n.01]
    broader: [water]
  sea:
    aliases: [sea, ocean]
    synonyms: [seascape, seaside, waves, surf, mar, mer, mare, meer, océano]
    related: [beach, coast, shore, bay, island, sand, tide, pier, harbor, lighthouse, cliff, boat,
      ship, sailing, surfing, horizon, pacific, atlantic, mediterranean, caribbean, playa, praia,
      plage, spiaggia, strand]
    senses: [sea.n.01, ocean.n.01]
    broader: [water]
  sky:
    aliases: [sky]
    synonyms: [skies, bluesky, skyline, horizon, cielo, ciel, céu, himmel]
    related: [sunset, sunrise, dusk, sun, moon, stars, blue, landscape, cityscape, seascape,
      panorama, hdr, mountain, hill, field, desert, beach, sea, ocean, coast, lake, tower,
      skyscraper, lighthouse, windmill, bridge, building, architecture, airplane, flying, kite,
      silhouette, storm, rainbow, paisaje, atardecer]
    senses: [sky.n.01]
  structures:
    aliases: [structure, building]
    synonyms: [architecture, house, tower, skyscraper, bridge, church, cathedral, temple, castle,
      palace, lighthouse, barn, factory, stadium, monument, ruins, facade, roof, skyline,
      cityscape, city, downtown, town, village, pier, arquitectura, arquitetura, architettura,
      architektur, edificio, iglesia, puente, ciudad]
    related: [urban, street, road, alley, wall, brick, window, door, stairs, fence, arch, station,
      railway, hotel, shop, sign, neon, graffiti, streetart, construction, industrial, abandoned,
      decay, harbor, traffic, car, train, hdr, night, nyc, london, paris, chicago, tokyo, calle]
    senses: [structure.n.01, building.n.01]
  sunset:
    aliases: [sunset]
    synonyms: [sundown, sunrise, dusk, dawn, twilight, atardecer, amanecer, ocaso, puesta de sol,
      pôr do sol, coucher de soleil, tramonto, sonnenuntergang]
    related: [sun, evening, silhouette, golden hour, horizon, orange, clouds, sky, sol, soleil]
    senses: [sunset.n.01, sunset.n.02]
    cue: twilight
  transport:
    aliases: [transport, vehicle]
    synonyms: [transportation, truck, bus, van, tractor, train, locomotive, tram, bicycle, bike,
      motorcycle, motorbike, scooter, vespa, boat, ship, sailboat, yacht, ferry, airplane, plane,
      aircraft, jet, helicopter, barco, bateau, bicicleta, vélo, moto, tren, avión]
    related: [traffic, street, road, highway, railway, railroad, subway, metro, station, airport,
      aviation, airshow, harbor, port, marina, sailing, cycling, racing, wheel]
    senses: [vehicle.n.01, conveyance.n.03]
  tree:
    aliases: [tree]
    synonyms: [forest, woods, woodland, branch, oak, pine, maple, birch, willow, palm, palmtree,
      árbol, árboles, arbre, arbres, albero, alberi, árvore, baum, bosque, wald]
    related: [park, autumn, fall, leaves, foliage, bark, landscape, nature, countryside, field,
      path, lake, river, mountain, fog, mist, snow, winter, house, otoño, paisaje]
    senses: [tree.n.01]
    broader: [plant_life]
  water:
    aliases: [water]
    synonyms: [waterfall, fountain, pool, puddle, underwater, splash, agua, eau, acqua, wasser]
    related: [beach, coast, shore, bay, island, harbor, port, pier, dock, boat, ship, sailing,
      bridge, reflection, ripples, swimming, fishing, duck, swan, drop, rain, wet, venice, playa,
      praia]
    senses: [water.n.01, body_of_water.n.01]

# The 94 concepts of the ImageCLEF 2012 photo annotation task. Only the names are the task's:
# the words, senses and relations are model-written, and were not checked against its labels.
name: imageclef2012
exclusive:
  - [timeofday_day, timeofday_night, timeofday_sunrisesunset]
  - [weather_clearsky, weather_overcastsky, weather_cloudysky]
  - [quantity_none, quantity_one, quantity_two, quantity_three, quantity_smallgroup,
    quantity_biggroup]
  - [quality_noblur, quality_partialblur, quality_completeblur]
  - [view_indoor, view_outdoor]
  - [sentiment_active, sentiment_inactive]
  - [sentiment_happy, sentiment_melancholic]
  - [sentiment_calm, sentiment_euphoric]
  - [quantity_none, view_portrait]
  - [quantity_none, gender_male]
  - [quantity_none, gender_female]
concepts:
  timeofday_day:
    aliases: [day]
    synonyms: [daytime, daylight, noon, afternoon]
    related: [sunny, sunshine, blue sky]
    senses: [day.n.04]
    cue: day
  timeofday_night:
    aliases: [night]
    synonyms: [nighttime, midnight, noche, nuit, nacht]
    related: [dark, moon, stars, neon]
    senses: [night.n.01]
    cue: night
  timeofday_sunrisesunset:
    aliases: [sunset, sunrise]
    synonyms: [dawn, dusk, sundown, twilight, atardecer, tramonto]
    related: [evening, golden hour]
    senses: [sunset.n.01, dawn.n.01]
    cue: twilight
  celestial_sun:
    aliases: [sun]
    synonyms: [sunbeam, soleil, sonne]
    related: [sunset, sunrise, sunshine]
    senses: [sun.n.01]
  celestial_moon:
    aliases: [moon]
    synonyms: [full moon, lune, mond]
    related: [lunar, moonlight, eclipse, luna]
    senses: [moon.n.01]
  celestial_stars:
    aliases: [stars]
    synonyms: [starry, milky way, constellation, star trails]
    related: [astronomy, galaxy]
    senses: [star.n.01]
  weather_clearsky:
    aliases: [clear sky, sky]
    synonyms: [blue sky, cloudless]
    related: [sunny, blue]
    senses: [sky.n.01]
    cue: sunny
  weather_overcastsky:
    aliases: [overcast]
    synonyms: [grey sky, gray sky]
    related: [gloomy, storm, rain]
    senses: [cloudiness.n.01]
  weather_cloudysky:
    aliases: [cloud]
    synonyms: [cloudy, cumulus, cloudscape, nubes, nuages]
    related: [sky]
    senses: [cloud.n.02]
  weather_rainbow:
    aliases: [rainbow]
    synonyms: [arcoíris, regenbogen]
    senses: [rainbow.n.01]
  weather_lightning:
    aliases: [lightning]
    synonyms: [thunderbolt]
    related: [thunder, thunderstorm, storm]
    senses: [lightning.n.01]
  weather_fogmist:
    aliases: [fog, mist]
    synonyms: [foggy, misty, haze, niebla, nebel]
    related: [morning]
    senses: [fog.n.01]
  weather_snowice:
    aliases: [snow, ice]
    synonyms: [snowy, icicle, frost, glacier, blizzard, nieve, neige, schnee]
    related: [winter, frozen, skiing]
    senses: [snow.n.02, ice.n.01]
  combustion_flames:
    aliases: [flame, fire]
    synonyms: [bonfire, campfire, blaze, fuego]
    related: [candle, burning]
    senses: [fire.n.03]
  combustion_smoke:
    aliases: [smoke]
    synonyms: [fumes, humo]
    related: [smoking, cigarette, chimney, steam]
    senses: [smoke.n.01]
  combustion_fireworks:
    aliases: [fireworks]
    synonyms: [pyrotechnics, hanabi, feuerwerk]
    related: [sparkler, new year]
    senses: [firework.n.01]
  lighting_shadow:
    aliases: [shadow]
    synonyms: [sombra, schatten]
    related: [shade]
    senses: [shadow.n.01]
  lighting_reflection:
    aliases: [reflection]
    synonyms: [reflejo, reflet, riflesso]
    related: [mirror, puddle]
    senses: [reflection.n.05]
  lighting_silhouette:
    aliases: [silhouette]
    synonyms: [silueta]
    related: [backlit, contraluz, sunset]
    senses: [silhouette.n.01]
  lighting_lenseffect:
    aliases: [lens flare]
    synonyms: [flare, sunburst, starburst]
    related: [bokeh, glare]
    senses: [flare.n.07]
  scape_mountainhill:
    aliases: [mountain, hill]
    synonyms: [alps, volcano, montaña, montagne]
    related: [peak, summit, valley]
    senses: [mountain.n.01, hill.n.01]
    broader: [view_outdoor]
  scape_desert:
    aliases: [desert]
    synonyms: [sahara, mojave, desierto]
    related: [dune, sand, cactus]
    senses: [desert.n.01]
    broader: [view_outdoor]
  scape_forestpark:
    aliases: [forest, park]
    synonyms: [woods, woodland, jungle, bosque]
    related: [garden, trail, tree]
    senses: [forest.n.01, park.n.02]
    broader: [view_outdoor]
  scape_coast:
    aliases: [coast]
    synonyms: [beach, shore, seaside, coastline, playa]
    related: [bay, cliff, sand, sea]
    senses: [seashore.n.01, beach.n.01]
    broader: [view_outdoor]
  scape_rural:
    aliases: [countryside]
    synonyms: [rural, farm, farmland, meadow, pasture]
    related: [field, barn, village]
    senses: [countryside.n.01]
    broader: [view_outdoor]
  scape_city:
    aliases: [city]
    synonyms: [cityscape, skyline, downtown]
    related: [urban, skyscraper, building]
    senses: [city.n.01]
    broader: [view_outdoor]
  scape_graffiti:
    aliases: [graffiti]
    synonyms: [street art, grafiti]
    related: [mural, stencil]
    senses: [graffito.n.01]
  water_underwater:
    aliases: [underwater]
    synonyms: [scuba, snorkeling, coral reef]
    related: [diving, aquarium]
    senses: [submerged.s.01]
  water_seaocean:
    aliases: [sea, ocean]
    synonyms: [seascape, meer]
    related: [waves, beach, surf, mar]
    senses: [sea.n.01, ocean.n.01]
  water_lake:
    aliases: [lake]
    synonyms: [pond, loch, lago, lac]
    related: [reservoir]
    senses: [lake.n.01]
  water_riverstream:
    aliases: [river, stream]
    synonyms: [creek, brook, canal, fiume]
    related: [waterfall, bridge]
    senses: [river.n.01, stream.n.01]
  water_other:
    aliases: [water]
    synonyms: [fountain, puddle, swimming pool, droplet]
    related: [splash, rain]
    senses: [water.n.01]
  flora_tree:
    aliases: [tree]
    synonyms: [oak, pine, birch, palm tree, forest, árbol, arbre, baum]
    related: [branch, park]
    senses: [tree.n.01]
  flora_plant:
    aliases: [plant]
    synonyms: [flora, vegetation, leaf, foliage, fern, shrub, cactus]
    related: [garden, green]
    senses: [plant.n.02]
  flora_flower:
    aliases: [flower]
    synonyms: [blossom, petal, rose, tulip, daisy, orchid, sunflower, flor, fleur]
    related: [bloom, garden, spring]
    senses: [flower.n.01, flower.n.02]
  flora_grass:
    aliases: [grass]
    synonyms: [lawn, meadow]
    related: [field, pasture]
    senses: [grass.n.01]
  fauna_cat:
    aliases: [cat]
    synonyms: [kitten, kitty, tabby, gato, katze]
    related: [feline, pet]
    senses: [cat.n.01]
  fauna_dog:
    aliases: [dog]
    synonyms: [puppy, terrier, retriever, perro, chien, hund]
    related: [canine, pet]
    senses: [dog.n.01]
  fauna_horse:
    aliases: [horse]
    synonyms: [pony, foal, stallion, caballo, cheval]
    related: [equestrian, rodeo]
    senses: [horse.n.01]
  fauna_fish:
    aliases: [fish]
    synonyms: [goldfish, koi, shark]
    related: [aquarium, reef]
    senses: [fish.n.01]
  fauna_bird:
    aliases: [bird]
    synonyms: [gull, seagull, duck, swan, owl, pigeon, parrot, heron, oiseau, vogel]
    related: [feather, beak]
    senses: [bird.n.01]
  fauna_insect:
    aliases: [insect]
    synonyms: [butterfly, bee, beetle, dragonfly, ladybug, moth, ant]
    related: [bug, macro]
    senses: [insect.n.01]
  fauna_spider:
    aliases: [spider]
    synonyms: [tarantula, arachnid, araña]
    related: [cobweb, web]
    senses: [spider.n.01]
  fauna_amphibianreptile:
    aliases: [reptile, amphibian]
    synonyms: [frog, toad, lizard, snake, turtle, gecko, iguana, crocodile]
    senses: [reptile.n.01, amphibian.n.03]
  fauna_rodent:
    aliases: [rodent]
    synonyms: [squirrel, rat, hamster, chipmunk, guinea pig]
    related: [mouse]
    senses: [rodent.n.01]
  quantity_none:
    aliases: [nobody]
    synonyms: [no people, deserted]
    related: [empty, landscape, macro]
    cue: no_person
  quantity_one:
    aliases: [person]
    synonyms: [selfportrait, selfie]
    related: [portrait, alone, solo]
    senses: [person.n.01]
    cue: one_person
  quantity_two:
    aliases: [couple]
    synonyms: [duo, twins]
    related: [pair, kiss]
    senses: [couple.n.02]
    cue: two_people
  quantity_three:
    aliases: [trio]
    synonyms: [triplets]
    senses: [trio.n.04]
    cue: three_people
  quantity_smallgroup:
    aliases: [group]
    synonyms: [group photo]
    related: [friends, family, team, band]
    senses: [gathering.n.01]
    cue: small_group
  quantity_biggroup:
    aliases: [crowd]
    synonyms: [audience, spectators]
    related: [parade, protest, festival]
    senses: [crowd.n.01]
    cue: big_group
  age_baby:
    aliases: [baby]
    synonyms: [infant, newborn, bebé]
    related: [toddler]
    senses: [baby.n.01]
  age_child:
    aliases: [child]
    synonyms: [kid, toddler, niño, enfant]
    related: [boy, girl, childhood]
    senses: [child.n.01]
  age_teenager:
    aliases: [teenager]
    synonyms: [teen, adolescent]
    related: [youth, student]
    senses: [adolescent.n.01]
  age_adult:
    aliases: [adult]
    synonyms: [man, woman, lady]
    related: [people, portrait]
    senses: [adult.n.01]
  age_elderly:
    aliases: [elderly]
    synonyms: [old man, old woman, grandmother, grandfather, grandma, grandpa]
    related: [senior, wrinkles]
    senses: [oldster.n.01]
  gender_male:
    aliases: [man, male]
    synonyms: [boy, guy, gentleman, hombre, homme]
    related: [beard, father]
    senses: [man.n.01, male.n.02]
  gender_female:
    aliases: [woman, female]
    synonyms: [girl, lady, mujer, femme]
    related: [bride, mother, dress]
    senses: [woman.n.01, female.n.02]
  relation_familyfriends:
    aliases: [family, friends]
    synonyms: [siblings, parents]
    related: [couple, wedding, mother, father]
    senses: [family.n.02, friend.n.01]
  relation_coworkers:
    aliases: [coworker]
    synonyms: [colleague, workmate]
    related: [office, meeting, team, band]
    senses: [colleague.n.01]
  relation_strangers:
    aliases: [stranger]
    synonyms: [passerby, pedestrian]
    related: [candid, crowd, street]
    senses: [stranger.n.01]
  quality_noblur:
    aliases: [sharp]
    synonyms: [in focus]
    related: [crisp]
    senses: [crisp.s.01]
    cue: sharp
  quality_partialblur:
    aliases: [bokeh]
    synonyms: [depth of field, dof, selective focus]
    related: [macro]
    senses: [blur.n.01]
    cue: shallow_focus
  quality_completeblur:
    aliases: [blur]
    synonyms: [blurry, blurred, out of focus, defocused]
    senses: [blur.n.01]
  quality_motionblur:
    aliases: [motion blur]
    synonyms: [panning, light trails]
    related: [long exposure, motion, speed]
    cue: motion_blur
  quality_artifacts:
    aliases: [noise]
    synonyms: [grainy, pixelated]
    related: [grain, glitch]
  style_pictureinpicture:
    aliases: [collage]
    synonyms: [diptych, triptych, montage]
    related: [mosaic]
    senses: [collage.n.01]
  style_circularwarp:
    aliases: [fisheye]
    synonyms: [little planet, stereographic]
    related: [wide angle]
    senses: [wide-angle_lens.n.01]
  style_graycolor:
    aliases: [black and white]
    synonyms: [b&w, bw, monochrome, grayscale, blanco y negro]
    related: [sepia]
    senses: [black-and-white.a.01]
  style_overlay:
    aliases: [watermark]
    synonyms: [overlay, caption]
    related: [text, logo]
    senses: [caption.n.03]
  view_portrait:
    aliases: [portrait]
    synonyms: [selfportrait, selfie, headshot, retrato]
    related: [face, smile, eyes]
    senses: [portrait.n.02]
    cue: portrait
  view_closeupmacro:
    aliases: [macro]
    synonyms: [closeup, close-up]
    related: [detail, insect, flower]
    senses: [closeup.n.01]
    cue: macro
  view_indoor:
    aliases: [indoor]
    synonyms: [indoors, interior, kitchen, bedroom]
    related: [inside, room, home, office]
    senses: [indoor.a.01, room.n.01]
    cue: indoor
  view_outdoor:
    aliases: [outdoor]
    synonyms: [outdoors, landscape]
    related: [outside, sky, nature, street]
    senses: [outdoor.a.01, outdoors.n.01]
    cue: outdoor
  setting_citylife:
    aliases: [street]
    synonyms: [urban, city life]
    related: [city, traffic, downtown, subway]
    senses: [street.n.01]
  setting_partylife:
    aliases: [party]
    synonyms: [nightclub, nightlife]
    related: [concert, celebration, wedding, birthday]
    senses: [party.n.04]
  setting_homelife:
    aliases: [home]
    synonyms: [living room, bedroom]
    related: [kitchen, sofa, family]
    senses: [dwelling.n.01]
  setting_sportsrecreation:
    aliases: [sport]
    synonyms: [soccer, football, basketball, baseball, tennis, skiing, surfing]
    related: [race, game, hiking]
    senses: [sport.n.01]
  setting_fooddrink:
    aliases: [food, drink]
    synonyms: [meal, breakfast, dessert, cake, fruit, coffee, beer, wine]
    related: [dinner, lunch, restaurant, cooking]
    senses: [food.n.01, food.n.02, beverage.n.01]
  sentiment_happy:
    aliases: [happy]
    synonyms: [happiness, joy, cheerful]
    related: [smile, laugh]
    senses: [happiness.n.01]
    abstract: true
  sentiment_calm:
    aliases: [calm]
    synonyms: [peaceful, serene, tranquil]
    related: [quiet, lake]
    senses: [tranquillity.n.02]
    abstract: true
  sentiment_inactive:
    aliases: [inactive]
    synonyms: [sleeping, asleep, resting]
    related: [lazy, nap]
    senses: [inaction.n.01]
    abstract: true
  sentiment_melancholic:
    aliases: [melancholy]
    synonyms: [melancholic, sad, sadness, lonely]
    related: [gloomy, alone]
    senses: [melancholy.n.01]
    abstract: true
  sentiment_unpleasant:
    aliases: [unpleasant]
    synonyms: [disgusting, ugly]
    related: [garbage, dirty, decay]
    senses: [unpleasantness.n.01]
    abstract: true
  sentiment_scary:
    aliases: [scary]
    synonyms: [creepy, spooky, horror]
    related: [zombie, halloween, skull]
    senses: [fear.n.01]
    abstract: true
  sentiment_active:
    aliases: [active]
    synonyms: [action, jumping, running]
    related: [sport, dance]
    senses: [action.n.02]
    abstract: true
  sentiment_euphoric:
    aliases: [euphoria]
    synonyms: [euphoric, ecstatic, cheering]
    related: [celebration, victory]
    senses: [euphoria.n.01]
    abstract: true
  sentiment_funny:
    aliases: [funny]
    synonyms: [humor, humour, hilarious, silly]
    related: [lol, joke]
    senses: [wit.n.01]
    abstract: true
  transport_cycle:
    aliases: [bicycle, motorcycle]
    synonyms: [bike, motorbike, scooter, cyclist]
    related: [cycling]
    senses: [bicycle.n.01, motorcycle.n.01]
  transport_car:
    aliases: [car]
    synonyms: [automobile, taxi, coche, voiture]
    related: [auto, traffic]
    senses: [car.n.01]
  transport_truckbus:
    aliases: [truck, bus]
    synonyms: [lorry, fire engine, minibus]
    related: [van]
    senses: [truck.n.01, bus.n.01]
  transport_rail:
    aliases: [train]
    synonyms: [locomotive, tram, streetcar]
    related: [railway, subway, metro, station]
    senses: [train.n.01, streetcar.n.01]
  transport_water:
    aliases: [boat, ship]
    synonyms: [sailboat, yacht, ferry, canoe, kayak]
    related: [harbor, sailing]
    senses: [vessel.n.02]
  transport_air:
    aliases: [airplane]
    synonyms: [aircraft, plane, helicopter, airliner, hot air balloon]
    related: [airport, aviation, jet]
    senses: [aircraft.n.01]

# Names to show, where the first of the bundled translations will not do. Those are chosen to be
# read safely as tags, so they lack such words as the Spanish `rosa`, which is a color too.
# By a concept's first WordNet sense or, if it has none, by its first alias. Model-written.
people.n.01: {de: Menschen, tr: insanlar, zh: 人物, ja: 人物, it: persone}
self-portrait.n.01: {es: selfi, pt: selfie, fr: selfie, de: Selfie, it: selfie, nl: selfie,
  sv: selfie, pl: selfie, cs: selfie, vi: ảnh tự chụp}
group photo: {es: foto de grupo, pt: foto de grupo, fr: photo de groupe, de: Gruppenfoto,
  it: foto di gruppo, nl: groepsfoto, sv: gruppfoto, pl: zdjęcie grupowe, cs: skupinová
    fotografie, tr: grup fotoğrafı, id: foto bersama, vi: ảnh nhóm, ru: групповое фото,
  uk: групове фото, ar: صورة جماعية, hi: समूह फ़ोटो, th: ภาพหมู่, zh: 合影, ja: 集合写真, ko: 단체
    사진}
hand.n.01: {es: manos, pt: mãos, fr: mains, de: Hände, it: mani, nl: handen, sv: händer,
  pl: dłonie, cs: ruce, tr: eller, ru: руки, uk: руки}
costume.n.01: {ru: костюм, uk: костюм, th: ชุดแฟนซี, ja: 仮装, ko: 의상}
shoe.n.01: {es: zapatos, pt: sapatos, fr: chaussures, de: Schuhe, it: scarpe, nl: schoenen,
  sv: skor, pl: buty, cs: boty}
jewelry.n.01: {es: joyas, pt: joias, fr: bijoux, it: gioielli, nl: sieraden, sv: smycken}
pet.n.01: {pl: zwierzę domowe, uk: домашня тварина, hi: पालतू जानवर}
wildlife.n.01: {de: Wildtiere}
rose.n.01: {es: rosa, pt: rosa, it: rosa}
palm.n.03: {it: palma}
leaf.n.01: {cs: list, ru: лист, uk: листок, ar: ورقة شجر}
canyon.n.01: {es: cañón, fr: canyon}
rock.n.01: {es: rocas, pt: rochas, fr: rochers, it: rocce, nl: rotsen, pl: skały, cs: skály,
  ru: скалы, uk: скелі, ar: صخور}
field.n.01: {id: ladang}
countryside.n.01: {de: ländliche Gegend, pl: krajobraz wiejski}
seashore.n.01: {es: costa, it: costa}
submerged.s.01: {fr: sous l'eau, es: bajo el agua, it: sott'acqua, pl: pod wodą, sv: under
    vatten}
ice.n.01: {hi: बर्फ़}
cloud.n.02: {es: nubes, pt: nuvens, fr: nuages, de: Wolken, it: nuvole, nl: wolken, pl: chmury,
  cs: mraky, tr: bulutlar, ru: облака, uk: хмари}
fire.n.01: {th: ไฟ}
day.n.04: {es: día, pt: dia, fr: jour, de: Tag, it: giorno, nl: dag, sv: dag, pl: dzień,
  cs: den, ru: день, uk: день}
indoor.a.01: {es: interior, pt: interior}
outdoor.a.01: {de: im Freien, ru: на открытом воздухе}
street.n.01: {it: via, th: ถนนในเมือง}
road.n.01: {it: strada}
castle.n.02: {ko: 성}
windmill.n.01: {es: molino de viento, pt: moinho de vento, fr: moulin à vent}
ruin.n.02: {es: ruinas, pt: ruínas, fr: ruines}
pier.n.01: {th: ท่าเทียบเรือ}
living_room.n.01: {fr: salon, cs: obývací pokoj}
stairway.n.01: {it: scale}
vehicle.n.01: {ru: транспортное средство, uk: транспортний засіб}
car.n.01: {it: automobile, ru: автомобиль}
hot-air_balloon.n.01: {ru: воздушный шар}
pizza.n.01: {id: pizza, vi: pizza}
tea.n.01: {ko: 차}
run.n.07: {pt: corrida, it: corsa}
cycling.n.01: {tr: bisiklet sporu}
surfing.n.01: {es: surf, fr: surf, it: surf}
skiing.n.01: {fr: ski, pl: narciarstwo, ru: лыжный спорт, uk: лижний спорт}
skateboarding.n.01: {pt: skate, fr: skateboard, ja: スケートボード}
basketball.n.01: {ja: バスケットボール}
camping.n.01: {de: Camping, sv: camping, pl: kemping}
fishing.n.01: {fr: pêche, tr: balıkçılık, hi: मछली पकड़ना}
festival.n.02: {de: Festival, it: festival, zh: 节庆}
commencement.n.02: {sv: examen}
christmas.n.01: {es: Navidad, pt: Natal, fr: Noël, it: Natale, nl: Kerstmis, pl: Boże Narodzenie,
  cs: Vánoce, tr: Noel, id: Natal, vi: Giáng sinh, ru: Рождество, uk: Різдво}
halloween.n.01: {es: Halloween, pt: Halloween, fr: Halloween, it: Halloween, nl: Halloween,
  pl: Halloween, cs: Halloween, tr: Cadılar Bayramı, id: Halloween, vi: Halloween, ru: Хэллоуин,
  uk: Гелловін}
guitar.n.01: {ko: 기타}
clock.n.01: {id: jam}
flag.n.01: {ar: علم}
sign.n.02: {nl: bord}
painting.n.01: {tr: tablo, pl: obraz}
sculpture.n.01: {nl: beeldhouwwerk}
graffito.n.01: {sv: graffiti, vi: graffiti, ja: グラフィティ}
closeup.n.01: {es: macro, fr: macro, de: Makro, it: macro, pl: makro, tr: makro, hi: मैक्रो}
silhouette.n.01: {it: silhouette}
blur.n.01: {de: Bokeh, ru: боке, uk: боке, ar: بوكيه, hi: बोकेह, th: โบเก้, zh: 散景, ja: ボケ,
  ko: 보케}
panorama.n.02: {fr: panorama, it: panorama}
abstraction.n.04: {de: abstrakt}
screenshot: {es: captura de pantalla, pt: captura de tela, fr: capture d'écran, de: Bildschirmfoto,
  it: schermata, nl: schermafbeelding, sv: skärmbild, pl: zrzut ekranu, cs: snímek obrazovky,
  tr: ekran görüntüsü, id: tangkapan layar, vi: ảnh chụp màn hình, ru: снимок экрана, uk: знімок
    екрана, ar: لقطة شاشة, hi: स्क्रीनशॉट, th: ภาพหน้าจอ, zh: 屏幕截图, ja: スクリーンショット, ko: 스크린샷}

# Tags that are common on photo sites, by the share of photos that have each.
# Model-written, from general knowledge of how people tag; the shares are rough guesses.
0.04: canon nikon explore nature sky blue
0.025: travel water red green white black light art portrait bw macro sunset night city landscape
  photography photo flower street summer
0.015: architecture beach clouds people tree trees flowers yellow color sun winter urban sea
  blackandwhite pink orange usa london california film girl spring autumn park family friends
  wedding music party love beautiful instagood photooftheday iphone sony snow food building
  reflection hdr bokeh vacation holiday outdoor
0.008: abstract animal animals bird birds cat dog car baby kids church bridge river lake mountain
  mountains ocean garden grass forest leaves woman man boy house museum festival concert live
  sunrise shadow sign old vintage graffiti streetart window wall fall christmas birthday me self
  selfportrait face eyes smile cute happy fun fashion model wildlife zoo boat train road rock
  purple brown colors colour square closeup dof longexposure geotagged interestingness flickr
  eos 50mm olympus fuji pentax panasonic digital instagram japan italy france paris spain germany
  canada uk england europe australia china india nyc newyork sanfrancisco trip lights design
0.004: africa amsterdam asia band barcelona berlin bike boston brasil bravo camera castle chicago
  child children cloud coast coffee country dance dark day desert door downtown dress easter evening
  event farm field fire fish florida fog football fruit game glass gold grey hair halloween hand
  hawaii hiking history holland home horse ice insect ireland island italia lamp leaf life mexico
  metal mirror monochrome moon morning netherlands new office painting pattern pet plant portugal
  race rain restaurant retro rome rose sand school scotland sculpture seattle sepia shop show
  silhouette skyline sport sports station statue stone studio style sydney taiwan temple texas
  texture thailand tokyo toronto tour tower town toy vancouver view village walk washington waves
  weekend wood work world yard 365 365days project365 raw lightroom photoshop flash lens analog
  35mm polaroid lomo picoftheday cameraphone mobile d40 d80 d90 5d 7d 400d rebel powershot
  2005 2006 2007 2008 2009 2010 2011 2012 2014 2016 2018 2020 2022 2024 2025
  january february march april may june july august september october november december

# The photo_*.json files of Flickr's export of an account.
id: id
tags: tags[].tag
title: name
description: description
exif: exif
exif.DateTimeOriginal: date_taken

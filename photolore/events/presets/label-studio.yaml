# Label Studio's JSON export of tasks, labeled with choices or with regions.
id: [data.id, id]
tags: data.tags
title: data.title
description: [data.description, data.caption]
image: data.image
concepts:
  - annotations[].result[].value.choices[]
  - annotations[].result[].value.rectanglelabels[]
  - annotations[].result[].value.polygonlabels[]

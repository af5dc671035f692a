"""A stock Faust app that reads Photolore's annotations, and logs a line for each.

    python examples/faust_app.py worker --without-web

It uses Faust's own Kafka driver and imports nothing of Photolore's, so it runs in the same
environment or in another.
"""

import os

import faust

PREFIX = os.environ.get("PHOTOLORE_PREFIX", "photos")
BROKER = os.environ.get("PHOTOLORE_BROKER", "127.0.0.1:9092")

app = faust.App(f"{PREFIX}-reader", broker=[f"kafka://{one}" for one in BROKER.split(",")])
annotations = app.topic(f"{PREFIX}.annotations", key_type=str, allow_empty=True)


@app.agent(annotations)
async def show(stream):
    async for photo_id, annotation in stream.items():
        if annotation is None:
            print(f"{photo_id} was withdrawn")
        else:
            print(f"{photo_id} shows {[concept['id'] for concept in annotation['concepts']]}")


if __name__ == "__main__":
    app.main()

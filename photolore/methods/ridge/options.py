"""The parameters of `ridge`."""

from typing import Annotated

from msgspec import Meta, Struct


class RidgeOptions(Struct, frozen=True, kw_only=True):
    penalty: Annotated[
        float, Meta(ge=0.01, le=1e6, description="How firmly tags' weights are held to the prior.")
    ] = 12.0
    pixel_penalty: Annotated[
        float, Meta(ge=0.01, le=1e6, description="The same for the weights of image embeddings.")
    ] = 1.0
    max_terms: Annotated[
        int,
        Meta(
            ge=1,
            description="How many of the commonest tags get weights of their own; fewer with more"
            " than 130 concepts.",
        ),
    ] = 60_000
    enrichment: Annotated[
        bool, Meta(description="Add each tag's other forms and its embedding to the tag itself.")
    ] = True
    broader: Annotated[bool, Meta(description="Add the broader concepts of those found.")] = True
    exclusion: Annotated[
        bool, Meta(description="Keep only the likeliest concept of an exclusive group.")
    ] = True

"""The parameters of `manzato`. Its baseline shares those of the first two stages."""

from typing import Annotated

from msgspec import Meta, Struct


class TagOptions(Struct, frozen=True, kw_only=True):
    lexical_filter: Annotated[
        bool, Meta(description="Drop stop words, tags with digits, and tags of a wrong length.")
    ] = True
    shortest_tag: Annotated[int, Meta(ge=1, description="The fewest characters in a tag.")] = 2
    longest_tag: Annotated[int, Meta(ge=1, description="The most characters in a tag.")] = 25
    wordnet_filter: Annotated[
        bool, Meta(description="Correct or drop the tags that WordNet does not have.")
    ] = True
    edits: Annotated[
        int, Meta(ge=0, le=2, description="The Levenshtein distance of a correction; 0 for none.")
    ] = 1
    enrichment: Annotated[bool, Meta(description="Add related tags to photos with few.")] = True
    min_tags: Annotated[int, Meta(ge=0, le=100, description="Enrich up to this many tags.")] = 5
    related_tags: Annotated[
        int, Meta(ge=1, le=100, description="How many related tags each tag retrieves.")
    ] = 5
    model_tags: Annotated[
        int, Meta(ge=1, description="How many of the commonest tags the model knows.")
    ] = 10_000


class ManzatoOptions(TagOptions, frozen=True, kw_only=True):
    direct: Annotated[bool, Meta(description="Recognise concepts by alias and synonym.")] = True
    frequent: Annotated[
        bool, Meta(description="Let each tag vote for one of its most frequent concepts.")
    ] = True
    candidates: Annotated[
        int, Meta(ge=1, le=100, description="How many of a tag's concepts are compared with it.")
    ] = 5
    gamma: Annotated[
        float, Meta(ge=0, le=1, description="Γ: the least Wu-Palmer similarity of tag and concept.")
    ] = 0.3
    tag_senses: Annotated[
        int, Meta(ge=1, description="How many of a tag's noun senses are compared.")
    ] = 3
    own_votes: Annotated[
        int, Meta(ge=1, le=100, description="The votes of a user's tag, where an added one has 1.")
    ] = 3
    inclusion: Annotated[
        bool, Meta(description="Add the concepts that naive Bayes expects beside those found.")
    ] = True
    exclusion: Annotated[bool, Meta(description="Settle concepts that exclude each other.")] = True

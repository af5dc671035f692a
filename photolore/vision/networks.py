"""The transformers of DINOv2, SigLIP and CLIP, as graphs for the engine.

They are built from the weights, since an export would need PyTorch: gigabytes, and many seconds.
An image network takes one square of normalised pixels, and a text network one phrase's tokens.
"""

from itertools import count, takewhile
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from photolore.vision.checkpoints import Checkpoint
from photolore.vision.engine import INPUT, Floats, Graph, Network

# In a narrow model, tokens differ less, and scaling each takes a larger share of the time.
_MAX_NARROW_WIDTH = 384
_ACTIVATIONS = {"gelu": "Gelu", "gelu_pytorch_tanh": "FastGelu", "quick_gelu": "QuickGelu"}


class _LayerNames(NamedTuple):
    first_norm: str
    query_key_value: tuple[str, ...]
    projection: str
    second_norm: str


_DINO = _LayerNames(
    "norm1",
    tuple(f"attention.attention.{part}" for part in ("query", "key", "value")),
    "attention.output.dense",
    "norm2",
)
_CLIP = _LayerNames(
    "layer_norm1",
    tuple(f"self_attn.{part}_proj" for part in "qkv"),
    "self_attn.out_proj",
    "layer_norm2",
)


class NetworkBuilder:
    """Builds one network. `config` is its own part of the checkpoint's, with the defaults."""

    def __init__(self, checkpoint: Checkpoint, config: dict[str, Any], precision: str) -> None:
        self._weights, self._config, self._graph = checkpoint, config, Graph(precision)
        self._step = self._graph.step
        if config["hidden_act"] not in _ACTIVATIONS:
            raise ValueError(f"its activation, {config['hidden_act']}, is not supported")

    def dino(self, side: int) -> Network:
        """Gives the class token, and then one for each patch."""
        patches = self._patches("embeddings.patch_embeddings.projection")
        positions = self._weights["embeddings.position_embeddings"]
        width, trained = positions.shape[-1], isqrt(positions.shape[1] - 1)
        grid = positions[0, 1:].T.reshape(1, width, trained, trained)
        across = side // self._weights["embeddings.patch_embeddings.projection.weight"].shape[-1]
        resized = self._step("Resize", grid, "", "", [1, width, across, across], mode="cubic")
        patches = self._step("Add", patches, self._as_tokens(resized))
        first = self._weights["embeddings.cls_token"] + positions[:, :1]
        tokens = self._layers(self._step("Concat", first, patches, axis=1), "encoder.layer", _DINO)
        return self._graph.compile([1, 3, side, side], self._norm(tokens, "layernorm"))

    def siglip(self, side: int) -> Network:
        """Gives one token, which attends to all patches."""
        patches = self._patches("vision_model.embeddings.patch_embedding")
        positions = self._weights["vision_model.embeddings.position_embedding.weight"]
        tokens = self._layers(self._step("Add", patches, positions), "vision_model.encoder.layers")
        tokens, head = self._norm(tokens, "vision_model.post_layernorm"), "vision_model.head"
        weights = np.split(self._weights[f"{head}.attention.in_proj_weight"], 3)
        biases = np.split(self._weights[f"{head}.attention.in_proj_bias"], 3)
        query = self._weights[f"{head}.probe"] @ weights[0].T + biases[0]
        key, value = (self._graph.linear(tokens, weights[at], biases[at]) for at in (1, 2))
        self._graph.precision = "float32"  # the rest is one token's work
        token = self._linear(self._attention(query, key, value), f"{head}.attention.out_proj")
        change = self._perceptron(self._norm(token, f"{head}.layernorm"), head)
        return self._graph.compile([1, 3, side, side], self._step("Add", token, change))

    def clip(self, side: int) -> Network:
        """Gives the class token, projected."""
        patches = self._patches("vision_model.embeddings.patch_embedding")
        first = self._weights["vision_model.embeddings.class_embedding"][None, None]
        positions = self._weights["vision_model.embeddings.position_embedding.weight"]
        tokens = self._step("Add", self._step("Concat", first, patches, axis=1), positions)
        tokens = self._norm(tokens, "vision_model.pre_layrnorm")
        tokens = self._layers(tokens, "vision_model.encoder.layers")
        token = self._norm(self._step("Gather", tokens, [0], axis=1), "vision_model.post_layernorm")
        return self._graph.compile([1, 3, side, side], self._linear(token, "visual_projection"))

    def text(self, projection: str, *, causal: bool) -> Network:
        """Takes the sums of token and position embeddings, and gives the last token, projected."""
        tokens = self._layers(INPUT, "text_model.encoder.layers", causal=causal)
        last = self._norm(self._step("Gather", tokens, [-1], axis=1), "text_model.final_layer_norm")
        width = len(self._weights["text_model.final_layer_norm.weight"])
        return self._graph.compile([1, None, width], self._linear(last, projection))

    def _patches(self, name: str) -> str:
        weights, bias = self._weights.layer(name)
        return self._as_tokens(self._step("Conv", INPUT, weights, bias, strides=weights.shape[2:]))

    def _as_tokens(self, grid: str) -> str:
        return self._step("Transpose", self._step("Reshape", grid, [0, 0, -1]), perm=[0, 2, 1])

    def _layers(
        self, tokens: str, stack: str, names: _LayerNames = _CLIP, *, causal: bool = False
    ) -> str:
        layers = (f"{stack}.{number}" for number in count())
        for layer in takewhile(lambda one: f"{one}.{names[0]}.weight" in self._weights, layers):
            parts = [self._weights.layer(f"{layer}.{name}") for name in names.query_key_value]
            weights, bias = map(np.concatenate, zip(*parts, strict=True))
            normed = self._norm(tokens, f"{layer}.{names.first_norm}")
            attended = self._attention(
                *self._split(self._graph.linear(normed, weights, bias), 3), causal=causal
            )
            change = self._linear(attended, f"{layer}.{names.projection}", f"{layer}.layer_scale1")
            tokens = self._step("Add", tokens, change)
            change = self._perceptron(self._norm(tokens, f"{layer}.{names.second_norm}"), layer)
            tokens = self._step("Add", tokens, change)
        return tokens

    def _attention(self, query: str | Floats, key: str, value: str, *, causal: bool = False) -> str:
        heads = self._config["num_attention_heads"]
        return self._step(
            "MultiHeadAttention", query, key, value, num_heads=heads, unidirectional=int(causal)
        )

    def _perceptron(self, tokens: str, layer: str) -> str:
        """Here a few tokens are hundreds of times the size of the rest."""
        if self._config.get("use_swiglu_ffn"):
            both = self._linear(tokens, f"{layer}.mlp.weights_in", uneven=True)
            gate, hidden = self._split(both, 2)
            hidden = self._step("Mul", self._step("QuickGelu", gate, alpha=1.0), hidden)
            out = f"{layer}.mlp.weights_out"
        else:
            is_wide = len(self._weights[f"{layer}.mlp.fc2.bias"]) > _MAX_NARROW_WIDTH
            activation = _ACTIVATIONS[self._config["hidden_act"]]
            hidden = self._step(
                activation, self._linear(tokens, f"{layer}.mlp.fc1", uneven=is_wide)
            )
            out = f"{layer}.mlp.fc2"
        return self._linear(hidden, out, f"{layer}.layer_scale2", uneven=True)

    def _linear(self, tokens: str, name: str, scale: str = "", *, uneven: bool = False) -> str:
        weights, bias = self._weights.layer(name)
        if f"{scale}.lambda1" in self._weights:
            factors = self._weights[f"{scale}.lambda1"]
            weights, bias = weights * factors[:, None], bias * factors
        return self._graph.linear(tokens, weights, bias, uneven=uneven)

    def _norm(self, tokens: str, name: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._step("LayerNormalization", tokens, *self._weights.layer(name), epsilon=epsilon)

    def _split(self, tokens: str, parts: int) -> list[str]:
        return self._graph.steps(parts, "Split", tokens, axis=-1, num_outputs=parts)

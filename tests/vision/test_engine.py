"""Our networks against those of transformers, which made the embeddings that users have stored."""

import subprocess
import sys

import numpy as np
import pytest

from photolore.errors import UsageError
from photolore.settings import DEFAULT_IMAGE_MODEL
from tests.support import needs_shared
from tests.vision.samples import CAMERA, Image, encoded, features_of, scene, stripes

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from photolore.vision.encoding import ModelEncoder  # noqa: E402
from photolore.vision.image_models import load_image_model  # noqa: E402
from photolore.vision.roots import open_root  # noqa: E402

TOWER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = TOWER | {"intermediate_size": 48, "vocab_size": 5, "max_position_embeddings": 8}
TEXT |= {"bos_token_id": 3, "eos_token_id": 4, "pad_token_id": 4}
TOWERS = {"text_config": TEXT, "vision_config": TOWER | {"intermediate_size": 48, "image_size": 64}}
KINDS = {
    "dinov2": ("Dinov2Model", TOWER | {"image_size": 224}),
    "giant": ("Dinov2Model", TOWER | {"use_swiglu_ffn": True, "qkv_bias": False}),
    "classifier": ("Dinov2ForImageClassification", TOWER),
    "siglip": ("SiglipModel", TOWERS),
    "clip": ("CLIPModel", TOWERS | {"projection_dim": 8}),
}


def saved(kind, folder, dtype=torch.float32):
    """A tiny model with no weight at its starting value, in several files."""
    name, sizes = KINDS[kind]
    model = getattr(transformers, name)
    torch.manual_seed(0)
    network = model(model.config_class(**sizes))
    for weights in network.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    network.to(dtype).save_pretrained(folder, max_shard_size="100KB")
    tokens = ["a</w>", "b</w>", "c</w>", "<|startoftext|>", "<|endoftext|>"]
    numbered = {token: at for at, token in enumerate(tokens)}
    transformers.CLIPTokenizer(numbered, []).save_pretrained(folder)
    return str(folder)


def reference(source):
    return transformers.AutoModel.from_pretrained(source, dtype=torch.float32).eval()


@torch.inference_mode()
def embedded_by(network, model, squares):
    pixels = (np.stack(squares) / 255 - model.mean) / model.deviation
    pixels, unit = torch.tensor(pixels).float().permute(0, 3, 1, 2), torch.nn.functional.normalize
    if hasattr(network, "get_image_features"):
        return unit(network.get_image_features(pixel_values=pixels).pooler_output).numpy()
    tokens = network(pixel_values=pixels).last_hidden_state
    return unit(torch.cat([unit(tokens[:, 0]), unit(tokens[:, 1:].mean(1))], dim=1)).numpy()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_model_gives_what_transformers_gives(kind, tmp_path):
    source = saved(kind, tmp_path, torch.bfloat16 if kind == "giant" else torch.float32)
    exact, fast = load_image_model(source, "float32"), load_image_model(source)
    squares = [exact.square(picture) for picture in (scene(), stripes())]
    expected = embedded_by(reference(source), exact, squares)
    assert exact.embed(squares) == pytest.approx(expected, abs=1e-3)
    assert np.vecdot(fast.embed(squares), expected).min() > 0.99
    assert fast.name == exact.name


@pytest.mark.parametrize("kind", ["siglip", "clip"])
def test_phrases_are_embedded_as_transformers_does(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTOLORE_CACHE", str(tmp_path / "cache"))
    source, phrases = saved(kind, tmp_path), ["a b", "c", "b " * 20, "c"]
    tokens = transformers.AutoTokenizer.from_pretrained(source)(
        phrases, padding="max_length", max_length=8, truncation=True, return_tensors="pt"
    )
    expected = reference(source).get_text_features(input_ids=tokens.input_ids).pooler_output
    expected = torch.nn.functional.normalize(expected).detach().numpy()
    for _ in ("computed", "read from the cache"):
        found = load_image_model(source, "float32").embed_text(phrases)
        assert found == pytest.approx(expected, abs=1e-4)


@needs_shared
def test_the_default_model_stays_near_the_stored_embeddings(dino):
    files = [file for file in sorted(CAMERA.glob("*.jpg")) if file.stat().st_size > 50_000][:10]
    squares = [dino.square(Image.open(file).convert("RGB")) for file in files]
    cosines = np.vecdot(
        dino.embed(squares), embedded_by(reference(DEFAULT_IMAGE_MODEL), dino, squares)
    )
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.97


def test_a_picture_is_embedded_once_under_any_name(tiny_model, tmp_path, monkeypatch):
    model, passes = load_image_model(tiny_model), []
    embed = model.embed
    monkeypatch.setattr(model, "embed", lambda squares: passes.extend(squares) or embed(squares))
    image_encoder = ModelEncoder(model, open_root(str(tmp_path)))
    for name in "ab":
        (tmp_path / name).write_bytes(encoded(scene()))
    first, copy = features_of(image_encoder, "a", "b")
    assert first == copy == image_encoder.encode_file(encoded(scene()))
    assert len(passes) == 1
    (tmp_path / "a").write_bytes(encoded(stripes()))
    assert features_of(image_encoder, "a")[0].embedding != first.embedding


def test_weights_in_another_format_are_named_as_the_cause(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "clip"}')
    with pytest.raises(UsageError, match=r"no model\.safetensors.*save_pretrained"):
        load_image_model(str(tmp_path))


def test_images_need_no_pytorch_and_report_to_nobody(tiny_model):
    script = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None)\n"
        "from photolore.vision.image_models import load_image_model\n"
        "load_image_model(sys.argv[1])\n"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    done = subprocess.run([sys.executable, "-c", script, tiny_model], capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"False", b"1"], b"")

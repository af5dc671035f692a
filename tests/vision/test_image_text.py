import numpy as np
import pytest

from photolore.events.image_features import embeddings
from photolore.settings import Settings
from photolore.vision import open_image_encoder
from tests.vision.samples import encoded, scene, stripes


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTOLORE_CACHE", str(tmp_path / "cache"))


def test_siglip_puts_pictures_near_their_words():
    image_encoder = open_image_encoder(Settings(image_model="google/siglip2-base-patch16-224"))
    pictures = embeddings(
        [image_encoder.encode_file(encoded(picture)) for picture in (scene(), stripes())]
    )
    words = image_encoder.embed_text(
        ["A drawing of a House", "black and white stripes", "a dog " * 200]
    )
    assert np.linalg.norm(words, axis=1) == pytest.approx(1, abs=1e-4)
    assert (pictures @ words.T).argmax(axis=1).tolist() == [0, 1]
    assert image_encoder.embed_text([]).shape == (0, pictures.shape[1])


def test_a_clip_folder_loads_and_its_weights_name_it(tmp_path):
    from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    tower["num_attention_heads"] = 2
    text = {**tower, "vocab_size": 5, "bos_token_id": 3, "eos_token_id": 4, "pad_token_id": 4}
    config = CLIPConfig(
        text_config=text, vision_config={**tower, "image_size": 64}, projection_dim=8
    )
    tokens = ["a</w>", "b</w>", "c</w>", "<|startoftext|>", "<|endoftext|>"]
    CLIPTokenizer({token: at for at, token in enumerate(tokens)}, []).save_pretrained(tmp_path)
    names, imagined = set(), []
    for _ in range(2):
        CLIPModel(config).save_pretrained(tmp_path)  # random weights
        image_encoder = open_image_encoder(Settings(image_model=str(tmp_path)))
        names.add(image_encoder.model)
        imagined.append(image_encoder.embed_text(["a b", "a c"]))
    words = image_encoder.embed_text(["a b", "a c"])
    assert np.array_equal(words, imagined[1])
    assert not np.allclose(words, imagined[0])
    assert (embeddings([image_encoder.encode_file(encoded(scene()))]) @ words.T).shape == (1, 2)
    assert not np.allclose(*words)
    assert len(names) == 2

import pytest
from playwright.sync_api import expect

from tests.web.serving import serving

pytestmark = [pytest.mark.browser, pytest.mark.vision]
Image = pytest.importorskip("PIL.Image", reason="needs the vision extra")
_XP_KEYWORDS = 0x9C9E


@pytest.fixture
def jpeg(tmp_path):
    (tmp_path / "images").mkdir()
    exif = Image.Exif()
    exif[_XP_KEYWORDS] = "kitten;snow".encode("utf-16-le")
    Image.linear_gradient("L").resize((1500, 1000)).save(tmp_path / "images" / "a.jpg", exif=exif)
    return tmp_path / "images" / "a.jpg"


def test_without_images_a_dropped_photo_is_annotated_from_its_keywords(tab, served, jpeg):
    tab.goto(f"{served.url}/#try")
    tab.locator("[type=file]").set_input_files(jpeg)
    expect(tab.locator("#drop-note")).to_contain_text("--images")
    expect(tab.get_by_label("Tags")).to_have_value("kitten, snow")
    expect(tab.locator('#outcome [data-concept="cat"]')).to_have_attribute("data-standing", "given")

    jpeg.write_text("no image")
    tab.locator("[type=file]").set_input_files(jpeg)
    expect(tab.locator("#outcome .warning")).to_contain_text("image")


def test_with_images_thumbnails_show_and_pixels_are_used(tab, jpeg, tmp_path):
    outside = tmp_path / "outside.jpg"
    outside.write_bytes(jpeg.read_bytes())
    with serving(tmp_path, "--images", jpeg.parent) as served:
        photos = [{"id": "in", "image": "a.jpg"}, {"id": "out", "image": "../outside.jpg"}]
        assert ["image_error" in one for one in served.post("/annotate", photos)] == [False, True]
        tab.goto(served.url)
        expect(tab.locator('#feed [data-id="in"] img')).to_have_js_property("naturalWidth", 480)
        served.get("/page/thumbnail?id=out", 204)
        served.post("/withdraw", {"ids": ["in"]}, 204)
        served.get("/page/thumbnail?id=in", 404)

        tab.get_by_role("link", name="Try").click()
        tab.locator("[type=file]").set_input_files(jpeg)
        expect(tab.locator("#drop-note")).to_contain_text("its pixels")
        expect(tab.locator("#outcome .stages")).to_be_visible()
        tab.close()

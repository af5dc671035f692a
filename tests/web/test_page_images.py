import pytest
from playwright.sync_api import expect

from tests.web.desk import held_back, open_card, row, wait_for
from tests.web.serving import serving

pytestmark = [pytest.mark.browser, pytest.mark.vision]
Image = pytest.importorskip("PIL.Image", reason="needs the vision extra")
photo_of_file = pytest.importorskip("photolore.vision.metadata").photo_of_file
_XP_KEYWORDS = 0x9C9E
_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>Paris, "France"</rdf:li></rdf:Bag></dc:subject>
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">dog
Beach</rdf:li></rdf:Alt></dc:description>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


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
    expect(tab.locator('#outcome [data-concept="cat"]')).to_have_attribute("data-given", "true")

    jpeg.write_text("no image")
    tab.locator("[type=file]").set_input_files(jpeg)
    expect(tab.locator("#outcome .warning")).to_contain_text("image")


def test_a_file_and_its_sidecar_are_read_as_the_command_line_reads_them(tab, served, jpeg):
    sidecar = jpeg.with_suffix(".xmp")
    sidecar.write_text(_SIDECAR)
    tab.goto(f"{served.url}/#try")
    with tab.expect_request("**/page/try") as asked:
        tab.locator("[type=file]").set_input_files([sidecar, jpeg])
    expected = photo_of_file(jpeg, None)
    assert 'Paris, "France"' in expected["tags"] and "\n" in expected["description"]
    assert all(asked.value.post_data_json[one] == expected[one] for one in ("tags", "description"))


def test_a_slow_file_overrides_neither_clear_nor_typing(tab, served, jpeg):
    tab.goto(f"{served.url}/#try")
    tags = tab.get_by_label("Tags")
    with tab.expect_response("**/page/drop*"), held_back(tab, "page/drop") as waiting:
        tab.locator("[type=file]").set_input_files(jpeg)
        wait_for(tab, lambda: waiting)
        tab.get_by_role("button", name="Clear").click()
    tags.fill("horse")
    expect(row(tab, "horse")).to_be_visible()
    expect(tags).to_have_value("horse")

    with held_back(tab, "page/drop") as waiting:
        tab.locator("[type=file]").set_input_files(jpeg)
        wait_for(tab, lambda: waiting)
        tab.get_by_label("Title").fill("Typed meanwhile")
    expect(tags).to_have_value("kitten, snow, horse")
    expect(tab.get_by_label("Title")).to_have_value("Typed meanwhile")


def test_with_images_thumbnails_show_and_try_says_whether_pixels_count(tab, jpeg, tmp_path):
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

        served.post("/upload", {"id": "late", "tags": ["cat"], "image": "late.jpg"})
        expect(tab.locator('#feed [data-id="late"]')).to_contain_text("Image missing")
        open_card(tab, "late")
        expect(tab.locator("#opened .about .warning")).to_contain_text("does not exist")
        jpeg.with_name("late.jpg").write_bytes(jpeg.read_bytes())
        expect(tab.locator("#opened .about .warning")).to_be_empty()
        expect(tab.locator("#opened img")).to_be_visible()
        tab.keyboard.press("Escape")

        tab.get_by_role("link", name="Try").click()
        tab.locator("[type=file]").set_input_files(jpeg)
        why = served.get("/status").json["images_unused"]
        expect(tab.locator("#drop-note")).to_contain_text(why[1:])
        expect(tab.locator("#drop-note")).not_to_contain_text("its pixels")
        expect(row(tab, "cat")).to_be_visible()
        tab.close()

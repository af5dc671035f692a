from docs import generate


def test_the_settings_page_is_current():
    written = generate.PAGE.read_text(encoding="utf-8")
    assert written == generate.page(), "run: python docs/generate.py"

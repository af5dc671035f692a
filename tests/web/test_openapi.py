import subprocess
import sys

import jsonschema_rs
from hypothesis import given
from hypothesis import strategies as st

from photolore.decoding import encode, photo_decoder
from photolore.web.openapi import document

_SCALARS = st.none() | st.booleans() | st.integers(-9, 9) | st.floats(0, 9) | st.text(max_size=2)
_VALUES = _SCALARS | st.lists(_SCALARS, max_size=2) | st.dictionaries(st.just("ISO"), _SCALARS)
_FIELDS = st.sampled_from(["id", "tags", "title", "description", "exif", "image", "unknown"])
_photo_schema = jsonschema_rs.validator_for(document((), False)["components"]["schemas"]["Photo"])


@given(st.dictionaries(_FIELDS, _VALUES, max_size=2))
def test_the_schema_accepts_what_the_decoder_accepts(fields):
    event = {"id": "p"} | fields
    _, errors = photo_decoder.decode_batch([encode(event)])
    is_well_formed = all(error.code == "shape" for error in errors.values())
    assert _photo_schema.is_valid(event) == is_well_formed


def test_schemathesis_finds_nothing(guarded, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{guarded.url}/openapi.json"]
    options = {
        "--header": f"Authorization: Bearer {guarded.token}",
        "--checks": "all",
        "--seed": "1",
        "--max-examples": "25",
        "--request-timeout": "120",
        "--suppress-health-check": "too_slow",
    }
    command += [part for pair in options.items() for part in pair]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 16" in done.stdout

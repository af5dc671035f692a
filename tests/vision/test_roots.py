import base64
import os
import threading
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.errors import UsageError
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.vision import limits
from photolore.vision.limits import ImageError
from photolore.vision.roots import open_root
from tests.support import free_port
from tests.vision.samples import encoded, features_of, scene

ESCAPES = [
    "../secret.jpg",
    "a/../../secret.jpg",
    "../photos-private/secret.jpg",
    "/secret.jpg",
    "..\\secret.jpg",
    "%2e%2e/secret.jpg",
    "%252e%252e%252fsecret.jpg",
    "..%2Fsecret.jpg",
    "..;/secret.jpg",
    "file:///secret.jpg",
    "simplecache::memory://secret.jpg",
    "in.jpg\0",
    "in.jpg\r\nHost: elsewhere",
    ".",
]


def read(root, image):
    root = open_root(str(root))
    with root.open(root.locate(image)) as file:
        return file.read()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    above = tmp_path_factory.mktemp("roots")
    root = above / "photos"
    (root / "a").mkdir(parents=True)
    (above / "photos-private").mkdir()
    (above / "secret.jpg").write_bytes(b"secret")
    (above / "photos-private" / "secret.jpg").write_bytes(b"secret")
    (root / "in.jpg").write_bytes(b"inside")
    (root / "a" / "link.jpg").symlink_to("../in.jpg")
    (root / "out.jpg").symlink_to(above / "secret.jpg")
    (root / "up").symlink_to(above)
    (root / "sibling").symlink_to(above / "photos-private")
    (root / "loop").symlink_to("loop")
    os.mkfifo(root / "pipe.jpg")
    return root


@pytest.mark.parametrize("image", [*ESCAPES, "out.jpg", "up/secret.jpg", "sibling/secret.jpg"])
def test_nothing_outside_a_folder_is_read(folder, image):
    with pytest.raises(ImageError, match="below the image root"):
        read(folder, image)


def test_a_refusal_does_not_tell_what_exists_outside(folder):
    for image in ("up/absent.jpg", str(folder.parent / "secret.jpg")):
        with pytest.raises(ImageError, match="below the image root"):
            read(folder, image)


@given(
    st.lists(
        st.sampled_from(["..", ".", "/", "\\", "up", "a", "loop", "%2e", "%2f", "*", "\ud800"])
        | st.text(max_size=3)
    )
)
def test_no_path_reaches_the_secret(folder, pieces):
    for joiner in ("", "/"):
        with pytest.raises(ImageError):
            read(folder, joiner.join([*pieces, "secret.jpg"]))


def test_a_link_made_after_the_check_is_not_followed(folder, monkeypatch):
    monkeypatch.setattr(os.path, "realpath", lambda path, **options: path)
    for image in ("out.jpg", "up/secret.jpg"):
        with pytest.raises(ImageError):
            read(folder, image)


@pytest.mark.parametrize("image", ["in.jpg", "./in.jpg", "a//link.jpg"])
def test_paths_and_links_inside_are_read(folder, image):
    assert read(folder, image) == read(f"file://{folder}", image) == b"inside"


@pytest.mark.parametrize("name", ["100%.jpg", "a..b.jpg", "[1]*.jpg", "a?b#c.jpg", "ü ß 12:30.jpg"])
def test_odd_names_are_only_names(tmp_path, name):
    (tmp_path / name).write_bytes(b"odd")
    assert read(tmp_path, name) == b"odd"


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        ("pipe.jpg", "not a regular file"),
        ("a", "not a regular file"),
        ("*.jpg", "does not exist"),
        ("loop/x.jpg", "does not exist"),
        ("x" * 300, "does not exist"),
        ("x/" * 5000, "limit of 2048"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_file_is_refused_for_good(folder, image, reason):
    with pytest.raises(ImageError, match=reason) as refusal:
        read(folder, image)
    assert not refusal.value.passing


@pytest.mark.parametrize(
    "root", ["no/such/folder", "nosuch://user:hunter2@x/y", "simplecache::memory://x", "http://"]
)
def test_a_bad_root_is_a_usage_error(root):
    with pytest.raises(UsageError, match="--images") as refusal:
        open_root(root)
    assert "hunter2" not in str(refusal.value)


def test_a_folder_that_is_no_longer_mounted_is_an_outage(tmp_path):
    with pytest.raises(ImageError, match="empty or gone") as refusal:
        read(tmp_path, "a.jpg")
    assert refusal.value.passing


def test_an_object_store_is_confined_too(encoder_on, tmp_path):
    import fsspec

    store, bucket, jpeg = fsspec.filesystem("memory"), tmp_path.name, encoded(scene())
    store.pipe({f"/{bucket}/photos/in.jpg": jpeg, f"/{bucket}/secret.jpg": jpeg})
    inside, *others = features_of(
        encoder_on(f"memory://{bucket}/photos"), "in.jpg", "*.jpg", *ESCAPES
    )
    assert isinstance(inside, ImageFeatures)
    assert all(isinstance(one, ImageFailure) and not one.passing for one in others)


def test_a_web_server_is_asked_only_below_the_prefix(encoder_on, server):
    server.routes["/photos/in.jpg"] = server.routes["/secret.jpg"] = encoded(scene())
    server.routes["/photos/moved.jpg"] = lambda it: it.start(302, {"Location": "/secret.jpg"})
    images = ["in.jpg", "moved.jpg", "a b?c#d.jpg", f"{server.url}/secret.jpg", *ESCAPES]
    inside, moved, *others = features_of(encoder_on(f"{server.url}/photos/"), *images)
    assert isinstance(inside, ImageFeatures)
    assert "redirects" in moved.reason
    assert all(isinstance(one, ImageFailure) and not one.passing for one in others)
    assert sorted(request.path for request in server.requests) == [
        "/photos/a%20b%3Fc%23d.jpg",
        "/photos/in.jpg",
        "/photos/moved.jpg",
    ]


def test_a_full_url_below_the_root_is_read_with_its_signature(server):
    signed = "/photos/a%2Bb(1).jpg?X-Amz-Credential=k%2F2027&X-Amz-Signature=ab%3D"
    server.routes |= {signed.partition("?")[0]: b"inside", "/photos/old.jpg": 403}
    assert read(f"{server.url}/photos", server.url + signed) == b"inside"
    assert read(f"{server.url}/photos/?key=ours", server.url + signed) == b"inside"
    paths = [request.path for request in server.requests]
    assert paths == [signed, "/photos/a%2Bb(1).jpg?key=ours"]
    with pytest.raises(ImageError, match="HTTP 403") as expired:
        read(f"{server.url}/photos", f"{server.url}/photos/old.jpg?signature=1")
    assert not expired.value.passing


def test_no_full_url_leads_outside_the_root(server):
    host = server.url.removeprefix("http://")
    paths = ["", "/photos", "/photos-private/a.jpg", "/photos%2f../a.jpg", "//photos/a.jpg"]
    paths += [f"/photos/{escape}" for escape in ESCAPES if ".." in escape or "%" in escape]
    others = [f"https://{host}", f"http://127.0.0.1:{free_port()}", f"http://{host}x"]
    root = open_root(f"{server.url}/photos")
    for image in [server.url + path for path in paths] + [f"{one}/photos/a.jpg" for one in others]:
        with pytest.raises(ImageError, match="below the image root"):
            root.locate(image)


def test_a_folder_and_an_object_store_take_their_own_urls(folder, tmp_path):
    import fsspec

    assert read(folder, (folder / "in.jpg").as_uri()) == b"inside"
    fsspec.filesystem("memory").pipe(f"/{tmp_path.name}/photos/in.jpg", b"inside")
    bucket = f"memory://{tmp_path.name}/photos"
    assert read(bucket, f"{bucket}/in.jpg") == b"inside"
    for root in (bucket, folder.as_uri()):
        for image in (f"{root}/../secret.jpg", f"{root}-private/secret.jpg"):
            with pytest.raises(ImageError, match="below the image root"):
                read(root, image)


def test_credentials_reach_the_server_and_never_a_reason(encoder_on, server):
    server.routes |= {"/p/busy": 503, "/p/denied": 403, "/p/rude": lambda it: it.wfile.write(b"?")}
    root = "http://ann:hunter2@127.0.0.1:{}/p?sig=hunter2%2B"
    seen = features_of(
        encoder_on(root.format(server.server_port)), "busy", "denied", "rude", "absent"
    )
    seen += features_of(encoder_on(root.format(free_port())), "nobody-listens")
    assert [one.passing for one in seen] == [True, True, True, False, True]
    assert "hunter2" not in repr(seen)
    request = server.requests[0]
    assert request.path.endswith("?sig=hunter2%2B")
    assert request.headers["Authorization"] == f"Basic {base64.b64encode(b'ann:hunter2').decode()}"


def test_an_oversized_download_is_cut_off(encoder_on, server, monkeypatch):
    def announced(request):
        request.start(200, {"Content-Length": 10**10})
        server.ended.wait()

    def endless(request):
        request.start(200, {})
        while not server.ended.is_set():
            request.wfile.write(bytes(1 << 16))

    monkeypatch.setattr(limits, "MAX_IMAGE_BYTES", 10_000_000)
    server.routes |= {"/announced": announced, "/endless": endless}
    refusal = ImageFailure("the image is past the limit of 10 MB")
    assert features_of(encoder_on(server.url), "announced", "endless") == [refusal, refusal]


def test_a_trickle_times_out_and_spares_its_neighbours(encoder_on, server):
    def trickle(request):
        request.start(200, {})
        while not server.ended.wait(0.05):
            request.wfile.write(b"x")

    server.routes |= {"/slow": trickle, "/quick": encoded(scene())}
    slow, quick = features_of(encoder_on(server.url, seconds=2), "slow", "quick")
    assert slow == ImageFailure("the image took longer than 2 s to read", passing=True)
    assert isinstance(quick, ImageFeatures)


def test_a_silent_server_costs_a_batch_a_bounded_time(encoder_on, server):
    images = [f"{number}.jpg" for number in range(2000)]
    server.routes |= {f"/{image}": lambda it: server.ended.wait() for image in images}
    seen = features_of(encoder_on(server.url, seconds=0.5), *images)
    assert all(one.passing for one in seen)
    assert len(server.requests) <= 32


def test_downloads_overlap(encoder_on, server):
    together, jpeg = threading.Barrier(8), encoded(scene())

    def once_all_have_asked(request):
        with suppress(threading.BrokenBarrierError):
            together.wait(10)
            request.start(200, {})
            request.wfile.write(jpeg)

    server.routes |= {f"/{number}": once_all_have_asked for number in range(8)}
    assert all(
        isinstance(one, ImageFeatures) for one in features_of(encoder_on(server.url), *"01234567")
    )


def test_a_driver_that_hangs_is_left_behind(dino):
    from photolore.vision.encoding import ModelEncoder

    released = threading.Event()

    class Hanging:
        locate = str

        def open(self, parts):
            released.wait(60)
            raise ImageError("too late")

    started = time.monotonic()
    seen = features_of(ModelEncoder(dino, Hanging(), seconds=0.5), *map(str, range(500)))
    released.set()
    assert time.monotonic() - started < 20
    assert all(one.passing for one in seen)

"""Splits and blobs on a real S3-compatible server."""

import logging
import secrets
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.splits import SplitStore
from benchmark.splits.in_bucket import BucketSplitStore
from scenes.base.errors import InputError, StorageError
from scenes.blobs import digest_of, key_of
from scenes.blobs.bucket import Address, Bucket
from scenes.blobs.in_bucket import BlobCache, DamagedBlobError
from scout_site.monitoring.logs import JsonLine
from tests.support.rooms import add_box_split
from tests.support.waiting import free_port


@pytest.fixture
def address(seaweedfs):
    return Address.parse(seaweedfs.url(f"scout/sites/{secrets.token_hex(4)}"))


@pytest.fixture
def machine(tmp_path):
    return lambda address: BucketSplitStore(tmp_path / secrets.token_hex(4), address, cache_bytes=1 << 20)


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        (
            "https://id:a/b+c@s3.example.org/scout",
            ("https://s3.example.org", "scout", "", "us-east-1", "a/b+c"),
        ),
        (" HTTP://id:a%2Fb@c@S3:8333/b/x/y/?region=auto\n", ("http://s3:8333", "b", "x/y", "auto", "a/b@c")),
        ("http://id:a:b?#@[::1]:9000/b/", ("http://[::1]:9000", "b", "", "us-east-1", "a:b?#")),
    ],
)
def test_an_address_is_read_as_people_paste_it(url, parts):
    found = Address.parse(url)
    assert (found.endpoint, found.bucket, found.prefix, found.region, found.secret) == parts
    assert found.secret not in f"{found} {found!r}"


@pytest.mark.parametrize(
    "url",
    [
        "s3://bucket",
        "https://host/bucket",
        "https://id:hunter2@host",
        "https://id:hunter2@host/b/../c",
        "id:hunter2",
    ],
)
def test_an_address_without_a_key_or_a_bucket_is_refused_and_not_quoted(url):
    with pytest.raises(InputError, match="must look like") as refusal:
        Address.parse(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.slow
def test_a_split_added_on_one_machine_is_the_same_on_another_and_in_a_folder(address, machine, tmp_path):
    here, there, folder = machine(address), machine(address), SplitStore(tmp_path / "folder")
    here.check()
    probes = set(here.blobs.digests())
    manifest = add_box_split(here, "boxes", count=2)
    assert (there.slugs(), there.manifest("boxes")) == (["boxes"], add_box_split(folder, "boxes", count=2))
    assert {digest: there.blobs.get(digest) for digest in {*there.blobs.digests()} - probes} == {
        digest: folder.blobs.get(digest) for digest in folder.blobs.digests()
    }
    assert (there.task(manifest, "box_room_1").name, list(here.blobs.root.iterdir())) == ("box_room_1", [])
    with pytest.raises(InputError, match="Choose from: boxes"):
        there.manifest("../boxes")
    with pytest.raises(FileNotFoundError):
        there.blobs.get(digest_of(b"never stored"))


@pytest.mark.slow
def test_of_machines_that_race_for_a_name_one_wins(address, machine, split_store):
    def add(version):
        try:
            machine(address).put_manifest(
                msgspec.structs.replace(split_store.manifest("boxes"), protocol_version=version)
            )
        except InputError:
            return None
        return version

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(add, range(1, 9))))
    assert winners == [machine(address).manifest("boxes").protocol_version]


@pytest.mark.slow
def test_a_refused_upload_sends_nothing(address, machine):
    blobs = machine(address).blobs

    def upload():
        with blobs.staging() as staged:
            raise InputError(staged.put(b"refused"))

    with pytest.raises(InputError):
        upload()
    assert list(blobs.digests()) == []


@pytest.mark.slow
def test_damage_in_the_cache_is_mended_and_damage_in_the_bucket_is_never_returned(address, machine, tmp_path):
    blobs = machine(address).blobs
    digest = blobs.put(b"a mesh")
    assert blobs.get(digest) == b"a mesh"
    next(tmp_path.rglob(digest)).write_bytes(b"a mess")
    assert blobs.get(digest) == b"a mesh"
    Bucket(address).put(key_of(digest), b"a mess")
    assert blobs.get(digest) == b"a mesh"
    with pytest.raises(DamagedBlobError, match=digest):
        machine(address).blobs.get(digest)


@given(st.lists(st.binary(min_size=1, max_size=120), max_size=60))
def test_the_cache_stays_within_its_size_and_keeps_what_is_in_use(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("cache")
    cache = BlobCache(folder, 1000)
    for data in files:
        cache.keep(digest_of(data), data)
        assert cache.get(digest_of(data)) == (data if len(data) <= 100 else None)
        assert sum(path.stat().st_size for path in folder.iterdir()) <= 1000


@pytest.mark.parametrize(("bucket", "act"), [("open", "read"), ("listed", "list"), ("listed/folder", "list")])
@pytest.mark.slow
def test_a_bucket_that_strangers_can_use_is_refused(seaweedfs, machine, bucket, act):
    with pytest.raises(InputError, match=f"Anyone may {act} http://127.0.0.1"):
        machine(Address.parse(seaweedfs.url(bucket))).check()


@pytest.mark.slow
def test_a_failure_names_its_cause_and_no_key(seaweedfs, machine):
    silent = seaweedfs.url("scout").replace(str(seaweedfs.port), str(free_port()))
    causes = {
        seaweedfs.url("scout", secret="hunter2"): "answers 403 SignatureDoesNotMatch",
        seaweedfs.url("misspelt"): "answers 404 NoSuchBucket",
        silent: "does not answer",
    }
    for url, cause in causes.items():
        with pytest.raises(StorageError, match=cause) as failure:
            machine(address := Address.parse(url)).blobs.get(digest_of(b""))
        logged = "".join(traceback.format_exception(failure.value))
        assert (address.key_id in logged, address.secret in logged) == (False, False)


@pytest.mark.parametrize("error_text", [False, True])
@pytest.mark.slow
def test_the_log_has_a_failure_s_cause_and_never_the_server_s_answer(seaweedfs, machine, error_text):
    """Amazon's answer to a wrong signature quotes the key's id."""
    with pytest.raises(StorageError) as failure:
        machine(Address.parse(seaweedfs.url("scout", secret="hunter2"))).slugs()
    record = logging.makeLogRecord({"name": "workers", "exc_info": (StorageError, failure.value, None)})
    line = JsonLine(error_text=error_text).format(record)
    assert ("answers 403 SignatureDoesNotMatch" in line, "<Error>" in line) == (True, False)


@pytest.mark.slow
def test_the_environment_changes_neither_the_server_nor_the_key(address, machine, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        decoy.setblocking(False)
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_METADATA_ENDPOINT", "AWS_PROXY_URL"):
            monkeypatch.setenv(name, elsewhere := f"http://127.0.0.1:{decoy.getsockname()[1]}")
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere)
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
            monkeypatch.setenv(name, "another")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("AWS_SKIP_SIGNATURE", "true")
        machine(address).check()
        with pytest.raises(BlockingIOError):
            decoy.accept()

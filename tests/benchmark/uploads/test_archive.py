import gzip
import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest

from benchmark.runs.scoring import open_run, score_folder
from benchmark.uploads import limits
from scenes.base.errors import InputError
from tests.support.recordings import PACKERS, as_tar, as_zip, record_run, write_folder

TRACE = "box_room_0/agent_trace.jsonl"


@pytest.fixture(scope="module")
def files(split_store):
    return record_run(split_store)


@pytest.fixture
def score(tmp_path):
    def score(data):
        (tmp_path / "run.bin").write_bytes(data)
        result = score_folder(tmp_path / "run.bin", replay=True)
        return result.scores["all_episodes"]["macro"]["all_mean_iou"], result.report.unranked

    return score


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
@pytest.mark.parametrize("wrap", ["{}", "./{}", "outputs/my run (1)/{}", ".scout/é/{}", "run\\{}"])
def test_wrapping_and_litter_change_nothing(score, files, pack, wrap):
    litter = {
        **{f"__MACOSX/{path}": b"\0\5\26\7" for path in files},
        **{path.replace("/", "/._"): b"\0\5\26\7" for path in files},
        **dict.fromkeys(
            [".DS_Store", "box_room_0/Thumbs.db", "desktop.ini", "box_room_0/frame_0000.png"], b"\0"
        ),
        "box_room_0/.ipynb_checkpoints/predictions.json": b"{",
        "box_room_0/predictions.json:Zone.Identifier": b"[ZoneTransfer]",
    }
    slash = "\\" if "\\" in wrap else "/"
    wrapped = {wrap.format(path.replace("/", slash)): data for path, data in (files | litter).items()}
    assert score(pack(wrapped)) == (0.25, [])


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
@pytest.mark.parametrize("path", ["../x.png", "a/../../predictions.json", "/tmp/x", "C:\\x", "..\\x"])
def test_a_path_that_leads_out_is_refused(score, files, pack, path):
    with pytest.raises(InputError, match="leads out of the archive"):
        score(pack(files | {path: b"{}"}))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, "zip"])
def test_links_and_special_files_are_refused(score, files, kind):
    if kind == "zip":
        link = zipfile.ZipInfo("box_room_9/predictions.json")
        link.external_attr = stat.S_IFLNK << 16
    else:
        link = tarfile.TarInfo("box_room_9/predictions.json")
        link.type, link.linkname = kind, "box_room_0/predictions.json"
    with pytest.raises(InputError, match="is a link or a special file"):
        score((as_zip if kind == "zip" else as_tar)(files | {link: b""}))


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_an_archive_that_is_cut_short_is_never_taken_for_a_smaller_run(score, files, pack):
    whole = pack(files)
    for size in range(512, len(whole.rstrip(b"\0")), 512):
        with pytest.raises(InputError, match="damaged or incomplete"):
            score(whole[:size])


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
@pytest.mark.parametrize(
    ("limit", "named"),
    [
        ("MAX_MEMBERS", "limit of 100,000 files"),
        ("MAX_KEPT_FILES", "records"),
        ("MAX_UNPACKED_BYTES", "unpacks to more than the limit"),
        ("MAX_KEPT_BYTES", "Without its pictures"),
        ("MAX_FILE_BYTES", "jsonl is more than the limit"),
        ("MAX_PATH_LENGTH", "A path is longer"),
    ],
)
def test_each_limit_admits_its_value_and_refuses_one_more(score, files, pack, monkeypatch, limit, named):
    sizes = list(map(len, files.values()))
    needed = {"MEMBERS": 12, "FILES": 12, "LENGTH": len(TRACE)}.get(limit.rpartition("_")[2])
    needed = needed or (max(sizes) if limit == "MAX_FILE_BYTES" else sum(sizes))
    monkeypatch.setattr(limits, limit, needed)
    assert score(pack(files))[0] == 0.25
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(limits.TooLargeError, match=named):
        score(pack(files))


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (
            b'{"turn": 0, "content": "' + b"a" * limits.MAX_LINE_LENGTH + b'"}',
            "longer than the limit of 8 MB",
        ),
        (b'{"turn": 0, "x": ' + b"[" * 70 + b"]" * 70 + b"}", "deeper than the limit of 64"),
        (b"[" * 100_000, "deeper than the limit of 64"),
        (b'{"turn": 0}\n' * 1_001, "limit of 1,000 replies"),
        (b"[1, 2]", "neither a reply"),
    ],
    ids=["long", "deep", "deeper", "many", "other"],
)
def test_a_trace_past_a_limit_is_refused(score, files, line, named):
    with pytest.raises(InputError, match=named):
        score(as_zip(files | {TRACE: line + b"\n"}))


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_pictures_are_passed_over_in_little_memory(files, pack, tmp_path):
    (tmp_path / "run").write_bytes(pack({"box_room_0/frame_0000.png": bytes(24 << 20)} | files))
    assert peak_bytes(lambda: open_run(tmp_path / "run")) < 2 << 20


def test_the_headers_of_a_tar_are_not_kept(files, tmp_path):
    (tmp_path / "run").write_bytes(as_tar({f"{'x' * 900}/{n}.png": b"" for n in range(2_000)} | files))
    assert peak_bytes(lambda: open_run(tmp_path / "run")) < 2 << 20


def test_a_header_that_claims_a_huge_size_is_refused_without_reading_it(tmp_path):
    for kind, size in ((tarfile.XHDTYPE, 1 << 30), (tarfile.REGTYPE, 9 << 30)):
        info = tarfile.TarInfo("frame.png")
        info.type, info.size = kind, size
        (tmp_path / "run").write_bytes(gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(16 << 20), 1))

        def refused():
            with pytest.raises(limits.TooLargeError):
                open_run(tmp_path / "run")

        assert peak_bytes(refused) < 8 << 20


def test_what_is_no_run_is_told_apart(score, files):
    flat = {path.partition("/")[2]: data for path, data in files.items()}
    for data, named in [
        (b"", "not a zip, tar or tar.gz"),
        (b"Rar!\x1a\x07", "not a zip, tar or tar.gz"),
        (as_zip(files, zipfile.ZIP_BZIP2), "unusual compression"),
        (as_zip({"inner.zip": as_zip(files)}), "holds no episodes"),
        (as_zip(flat), "named after its scene"),
        (as_zip(files | {f"old/{path}": data for path, data in files.items()}), "more than one run"),
        (as_zip(files | {f"./{TRACE}": b""}), "twice"),
    ]:
        with pytest.raises(InputError, match=named):
            score(data)


def test_packing_keeps_only_the_records_under_one_folder(files, tmp_path):
    extra = {"box_room_0/frame_0000.png": b"png", "box_room_0/run.log": b"key", ".env": b"key"}
    folder, packed = write_folder(tmp_path / "elsewhere", files | extra), io.BytesIO()
    (tmp_path / "run").mkdir()
    for scene in folder.glob("box*"):
        (tmp_path / "run" / scene.name).symlink_to(scene)
    (tmp_path / "run/loop").symlink_to(tmp_path / "run")
    open_run(tmp_path / "run").pack(packed)
    assert sorted(zipfile.ZipFile(packed).namelist()) == sorted(f"run/{path}" for path in files)

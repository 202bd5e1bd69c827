"""Run folders as the official harness writes them, as {path: bytes}, and archives of them."""

import io
import json
import tarfile
import zipfile

import numpy as np

from benchmark.dialogue import Call
from benchmark.mapping.survey import Survey
from benchmark.mapping.tools import RefusedCallError, offered_tools, read_call
from scenes.official import ground_truth_of

APIS = ("responses", "chat", "anthropic", "gemini")
USAGE = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100, "cached_input_tokens": 0}


def marks(entity, **pixels):
    observations = [{"frame": f"{frame}.png", "pixel_xy": xy} for frame, xy in pixels.items()]
    return "triangulate_observations", {"id": entity, "observations": observations}


def submit(**points):
    rows = [{"id": entity.replace("_", "-"), "xyz_m": point} for entity, point in points.items()]
    return "submit_positions", {"predictions": rows}


CAPTURE, FINISH = ("capture_image", {}), ("finish_mapping", {})
# In a room of boxes this scores 1/4: the sofa exactly, and a chair that misses.
PLAN = [
    [("list_entities", {}), ("get_camera_intrinsics", {})],  # lines 1 to 3
    [("move_camera", {"forward": 0, "right": 0.6, "up": 0}), CAPTURE],  # 4 to 6
    [marks("sofa-0", frame_0000=[256, 334.1], frame_0001=[162.3, 334.1])],  # 7 and 8
    [submit(sofa_0=[3, 0, -0.5], chair_1=[0, 0, 1])],  # 9 and 10
    [FINISH],  # 11 and 12
]


class Float32Survey(Survey):
    """Reports poses from a camera that is kept in single precision."""

    def _reported(self, pose):
        start = self.room.start
        basis, rotation = (p.rotation.astype(np.float32).astype(float) for p in (start, pose))
        position = (pose.position.astype(np.float32) - start.position) @ basis
        return position.round(6), (basis.T @ rotation).round(6)


def native_call(api, number, name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "chat": {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": text}},
        "responses": {"type": "function_call", "call_id": f"c{number}", "name": name, "arguments": text},
        "anthropic": {"type": "tool_use", "id": f"c{number}", "name": name, "input": arguments},
        "gemini": {"name": name, "args": arguments},
    }[api]


def record_episode(room, plan=PLAN, *, api="responses", model="mock", max_turns=100):
    """A call may have a third item, which is recorded as its result instead of running it."""
    survey, lines = Float32Survey(room, max_pictures=10_000), []
    for turn, calls in enumerate(plan):
        said = {
            "content": "",
            "tool_calls": [native_call(api, len(lines) + n, *c[:2]) for n, c in enumerate(calls)],
        }
        facts = {"turn": turn, "api_seconds": 1.5, "usage": USAGE}
        lines.append(facts | ({"assistant": said} if api == "chat" else said))
        for name, arguments, *given in calls:
            try:
                result = (
                    given[0]
                    if given
                    else survey.run(read_call(Call(name, arguments), offered_tools(without=())))
                )
            except RefusedCallError:
                result = {"error": "in the harness's words"}
            if "path" in result:
                result["path"] = f"/home/ada/outputs/{room.name}/{result['path']}"
            lines.append({"tool": name, "tool_seconds": 0.01, "result": result})
    rows = [{"id": entity, "xyz_m": point} for entity, point in survey.predictions.items()]
    files = {
        "agent_trace.jsonl": "".join(json.dumps(line) + "\n" for line in lines),
        "predictions.json": json.dumps({"predictions": rows}, indent=2),
        "ground_truth.json": json.dumps(ground_truth_of(room)),
        "run_info.json": json.dumps({"model": model, "max_turns": max_turns, "reasoning_effort": "high"}),
    }
    return {f"{room.name}/{name}": text.encode() for name, text in files.items()}


def record_run(split_store, slug="boxes", plan=PLAN, **options):
    manifest = split_store.manifest(slug)
    episodes = (record_episode(split_store.task(manifest, name), plan, **options) for name in manifest.tasks)
    return {path: data for files in episodes for path, data in files.items()}


def edit_line(files, path, number, edit):
    lines = files[path].splitlines()
    edit(entry := json.loads(lines[number - 1]))
    lines[number - 1] = json.dumps(entry).encode()
    return files | {path: b"\n".join(lines) + b"\n"}


def edit_json(files, path, edit):
    edit(value := json.loads(files[path]))
    return files | {path: json.dumps(value).encode()}


def without(files, *parts):
    return {path: data for path, data in files.items() if not any(part in path for part in parts)}


def read_folder(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_folder(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def as_zip(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return packed.getvalue()


def as_tar(files, mode="w"):
    """A path may be a TarInfo."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for path, data in files.items():
            info = path if isinstance(path, tarfile.TarInfo) else tarfile.TarInfo(path)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return packed.getvalue()


PACKERS = {"zip": as_zip, "tar": as_tar, "tar.gz": lambda files: as_tar(files, "w:gz")}

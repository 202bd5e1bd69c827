import numpy as np
import pytest

from scenes.base.errors import InputError
from scenes.geometry.shapes import bounds
from scenes.official.urdf import load_urdf
from tests.scenes.gltf_files import box

VISUAL = '<visual><geometry><mesh filename="part.glb" scale="1, 2, 3"/></geometry></visual>'


def joint(parent, child, origin=""):
    return f'<joint><parent link="{parent}"/><child link="{child}"/><origin {origin}/></joint>'


def load(folder, body):
    box(2).write(folder / "part.glb")
    (folder / "model.urdf").write_text(f"<robot>{body}</robot>")
    return load_urdf(folder / "model.urdf")


def test_joints_chain_and_roll_comes_before_yaw(tmp_path):
    links = f'<link name="tip">{VISUAL}</link><link name="arm"/><link name="base"/>'
    joints = joint("arm", "tip", 'xyz="10 0 0"') + joint("base", "arm", 'rpy="1.5707963 0 1.5707963"')
    assert np.allclose(bounds(load(tmp_path, links + joints)), [(-3, 9, -2), (3, 11, 2)], atol=1e-5)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<link", "not well-formed"),
        ('<link name="a"/>', "no <visual>"),
        (f"<link>{VISUAL}</link>", "has no name"),
        (f'<link name="a">{VISUAL}</link>{joint("a", "a")}', "loop"),
        (f'<link name="a">{VISUAL}</link>{joint("b", "a")}', "link 'b'"),
        (f'<link name="a">{VISUAL.replace(", 3", "")}</link>', "not three numbers"),
        (f'<link name="a">{VISUAL.replace("glb", "stl")}</link>', "part.stl"),
        (f'<link name="a">{VISUAL.replace("part", "../part")}</link>', "outside"),
        ('<link name="a"><visual><geometry><sphere/></geometry></visual></link>', "<sphere>"),
    ],
)
def test_a_model_that_cannot_be_drawn_is_refused_with_the_cause(tmp_path, body, cause):
    with pytest.raises(InputError, match=rf"model\.urdf.*{cause}"):
        load(tmp_path, body)

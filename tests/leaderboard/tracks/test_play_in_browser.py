"""Mapping a room by mouse, keyboard and touch, in a real browser."""

import math
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from benchmark.mapping.survey import LENS
from scenes.camera import Pose
from tests.support.browser import assert_accessible, screenshots

expect.set_options(timeout=60_000)
pytestmark = pytest.mark.usefixtures("site")


def pose_shown(page):
    page.locator(".viewer .screen[data-state=shown]:not([aria-busy])").wait_for()
    query = urlsplit(page.locator(".viewer .screen img").get_attribute("src")).query
    return Pose(**{name: float(value) for name, value in parse_qsl(query)})


def chosen_center(page, room):
    chosen = page.locator(".chips :checked").input_value()
    return next(target.center_m for target in room.targets if target.id == chosen)


def place_on_screen(page, room):
    pose = pose_shown(page)
    (pixel,) = LENS.project((chosen_center(page, room) - pose.position)[None] @ pose.rotation)
    scale = page.locator(".viewer .screen").bounding_box()["width"] / LENS.width
    return {"x": pixel[0] * scale, "y": pixel[1] * scale}


def aim_by_keys(page, room):
    pose = pose_shown(page)
    east, north, up = chosen_center(page, room) - pose.position
    yaw, pitch = math.degrees(math.atan2(north, east)), math.degrees(math.atan2(up, math.hypot(east, north)))
    turns = [
        ("Left", "Right", (yaw - pose.yaw_deg + 180) % 360 - 180),
        ("Up", "Down", pitch - pose.pitch_deg),
    ]
    for more, less, degrees in turns:
        key = f"Arrow{more if degrees > 0 else less}"
        coarse, fine = divmod(round(abs(degrees) * 2), 8)
        for press in [key] * coarse + [f"Shift+{key}"] * fine:
            page.keyboard.press(press)
    pose_shown(page)


@pytest.mark.slow
def test_a_newcomer_places_an_object_in_four_clicks_and_another_by_keyboard(page, live_server, room):
    page.goto(live_server.url)
    page.get_by_role("link", name="Try it").click()
    view, coach = page.locator(".viewer .screen"), page.locator(".coach")
    expect(coach).to_contain_text("click the middle of the sofa")
    view.click(position=place_on_screen(page, room))
    page.get_by_role("button", name="Step aside").click()
    view.click(position=place_on_screen(page, room))
    expect(coach).to_contain_text(re.compile(r"Found: 3\.0\d m from the start"))  # It is 3.04.
    assert_accessible(page)
    screenshots(page, "play")
    page.get_by_role("button", name="Submit it").click()
    expect(coach).to_contain_text("You have submitted the sofa")

    page.reload()
    expect(page.locator(".budgets")).to_have_text("1 of 4 submitted · 2 of 100 pictures · 1 of 100 replies")
    page.locator(".chips :checked").press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(coach).to_contain_text("click the middle of the lamp")
    aim_by_keys(page, room)
    page.keyboard.press("Space")
    for _ in range(9):
        page.keyboard.press("a")
    aim_by_keys(page, room)
    page.keyboard.press("Space")
    expect(coach).to_contain_text("Found")
    page.keyboard.press("Enter")
    expect(coach).to_contain_text("You have submitted the lamp")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="Your score")).to_be_focused()
    expect(page.locator(".verdicts .tag")).to_have_text(["hit", "hit"])
    assert 40 < float(page.locator(".tiles dd").first.inner_text().rstrip("%")) <= 50
    expect(page.locator(".pair img")).to_have_js_property("naturalWidth", 1024)
    assert_accessible(page)
    screenshots(page, "play-score")
    page.get_by_role("button", name="Play this room again").click()
    expect(page.locator(".budgets")).to_contain_text("0 of 4 submitted · 1 of 100 pictures")


@pytest.mark.slow
def test_touch_buttons_and_dragging_meet_cautions_refusals_and_a_lost_connection(browser, live_server, room):
    page = browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto(f"{live_server.url}/play/")
    view, coach, opening = page.locator(".viewer .screen"), page.locator(".coach"), pose_shown(page)
    box, touch = view.bounding_box(), page.context.new_cdp_session(page)
    for kind, xs in [("touchStart", [100]), ("touchMove", [130]), ("touchMove", [160]), ("touchEnd", [])]:
        points = [{"x": x, "y": box["y"] + 100} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(150)  # A quicker finger starts a fling, and the next tap would only stop it.
    expect(view.locator("img")).to_have_attribute("src", re.compile(r"yaw_deg=1\d"))
    expect(coach).to_contain_text("Step 1")  # A drag marks nothing.
    page.get_by_role("button", name="Back to the start").tap()
    expect(view.locator("img")).not_to_have_attribute("src", re.compile(r"yaw_deg=1\d"))
    assert pose_shown(page) == opening

    view.tap(position=(first := place_on_screen(page, room)))
    page.get_by_role("button", name="Step right").tap()
    expect(view.locator("img")).to_have_attribute("src", re.compile(r"&y=-0\.36&"))
    assert pose_shown(page).y == -0.36
    view.tap(position=first | {"x": first["x"] + 30})
    expect(coach).to_contain_text("These rays meet behind a camera")
    view.tap(position=first | {"x": first["x"] - 8})
    expect(coach).to_contain_text("farther from the start than any listed object")
    page.get_by_role("button", name="Submit anyway").tap()
    expect(coach).to_contain_text("too far from the start")
    page.route("**/calls/", lambda route: route.abort(), times=1)
    for said in ("Nothing is lost", "Found"):
        view.tap(position=place_on_screen(page, room))
        expect(coach).to_contain_text(said)
    expect(page.locator(".budgets")).to_have_text("0 of 4 submitted · 2 of 100 pictures · 3 of 100 replies")

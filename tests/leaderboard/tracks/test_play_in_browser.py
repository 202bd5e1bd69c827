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


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def mark(page, room, *, off_px=0):
    place = place_on_screen(page, room)
    page.locator(".viewer .screen").click(position=place | {"y": place["y"] + off_px})
    expect(page.locator(".coach")).not_to_have_attribute("aria-busy", "true")


def find_the_sofa(page, room, *, off_px=0):
    mark(page, room)
    button(page, "Step aside").click()
    mark(page, room, off_px=off_px)


@pytest.fixture
def game(page, live_server):
    page.goto(f"{live_server.url}/play/")
    return page


def test_nothing_that_was_found_is_lost_to_a_double_click_a_failed_request_or_finishing(game, room):
    coach, dialog = game.locator(".coach"), game.get_by_role("dialog")
    find_the_sofa(game, room)
    game.route("**/calls/", lambda route: route.abort(), times=1)
    button(game, "Submit it").click()
    expect(coach).to_contain_text("Nothing is lost")
    assert len(game.problems) == 1
    game.problems.clear()
    button(game, "Try again").click()
    expect(coach).to_contain_text("You have submitted the sofa")
    # The second click of a double click, when the site has answered the first in time.
    game.mouse.down(click_count=2)
    game.mouse.up(click_count=2)
    assert button(game, "Next object").is_visible()

    button(game, "Clear").click()
    button(game, "Back to the start").click()
    find_the_sofa(game, room)
    button(game, "Finish and score").dblclick()
    expect(dialog).to_contain_text("Found, but not submitted: sofa.")
    screenshots(game, "play-finishing")
    button(game, "Keep playing").click()
    button(game, "Finish and score").click()
    button(game, "Submit and finish").click()
    expect(game.locator(".verdicts .tag")).to_have_text(["hit"])


def test_a_bad_mark_is_replaced_after_a_step_and_a_cleared_point_is_not_scored(game, room):
    coach = game.locator(".coach")
    find_the_sofa(game, room, off_px=70)
    expect(coach).to_contain_text("with a caution")
    screenshots(game, "play-caution")
    button(game, "Step back").click()
    mark(game, room)
    expect(coach).to_contain_text(re.compile(r"Found: 3\.0\d m .* pass 0\.\d cm"))
    expect(game.locator(".marks .film button")).to_have_text(["picture 1", "picture 3"])
    button(game, "Submit it").click()
    expect(game.locator(".budgets")).to_contain_text("1 of 4 submitted")
    button(game, "Clear").click()
    expect(game.locator(".budgets")).to_contain_text("0 of 4 submitted")

    mark(game, room, off_px=15)  # So soon, the last mark's very pixel would be a double click.
    middle = pose_shown(game)
    button(game, "Step aside").click()
    first = pose_shown(game)
    button(game, "Other side").click()
    assert (first.y - middle.y) * (pose_shown(game).y - middle.y) < 0
    button(game, "Finish and score").click()
    button(game, "Finish").click()
    expect(game.locator(".tiles")).to_contain_text("0 of 4")


def test_the_last_replies_are_announced_and_the_very_last_is_kept_for_finishing(game, room):
    coach = game.locator(".coach")
    mark(game, room)
    game.evaluate(
        """() => {
          const key = sessionStorage.key(0), state = JSON.parse(sessionStorage[key]);
          state.replies = Array(98).fill([{ name: "get_camera_pose", arguments: {} }]);
          sessionStorage[key] = JSON.stringify(state);
        }"""
    )
    game.reload()
    expect(game.locator(".running-out")).to_have_text("You have 1 triangulation left.")
    button(game, "Step aside").click()
    mark(game, room)
    mark(game, room, off_px=20)
    expect(coach).to_contain_text("The last reply is kept for finishing")
    button(game, "Submit it").click()
    expect(coach).to_contain_text("You have used 99 of 100 replies")
    screenshots(game, "play-last")
    coach.get_by_role("button").click()
    button(game, "Finish").click()
    expect(game.locator(".verdicts .tag")).to_have_text(["hit"])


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
    expect(coach).to_contain_text("click the middle of chair 1")
    page.get_by_role("button", name="Finish and score").press("Enter")
    page.keyboard.press("Shift+Tab")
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

    # Two fingers come down and one lifts, before either has moved far.
    fingers = [{"x": x, "y": box["y"] + 100, "id": x} for x in (120, 220)]
    for kind, points in [("Start", fingers[:1]), ("Start", fingers), ("End", fingers[1:]), ("End", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_timeout(300)
    assert page.locator(".marks .film button").count() == 0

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
    view.tap(position=place_on_screen(page, room))
    expect(coach).to_contain_text("Nothing is lost")
    page.get_by_role("button", name="Try again").tap()
    expect(coach).to_contain_text("Found")
    expect(page.locator(".budgets")).to_have_text("0 of 4 submitted · 2 of 100 pictures · 3 of 100 replies")

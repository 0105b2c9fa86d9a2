"""The host's pages in a real browser: new tables, the workshop and replays."""

from pathlib import Path

import pytest

import rulelang
from tests.web.browsing import chromium, serious_faults, visiting
from tests.web.serving import seated, served

PHONE = 390
HEARTS = Path(__file__).parents[2] / "games" / "classics" / "hearts.rules"
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with served(tmp_path_factory.mktemp("lobby"), "tic_tac_toe") as server:
        yield server


@pytest.fixture
def lobby(browser, server):
    with visiting(browser, server.host_link, width=PHONE) as page:
        yield page


@pytest.fixture
def workshop(browser, server):
    with visiting(browser, server.host_link.replace("/host/", "/workshop/"), width=PHONE) as page:
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def downloaded(page, control):
    with page.expect_download() as coming:
        control.click()
    return coming.value.suggested_filename, coming.value.path().read_text(encoding="utf-8")


def assert_usable(page):
    assert serious_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE


def test_a_table_has_the_chosen_rules_and_a_link_for_each_person(lobby):
    lobby.get_by_role("radio", name="Monopoly Deal").check()
    lobby.get_by_role("checkbox", name="Both Deal Breakers leave the deck.").check()
    lobby.get_by_role("checkbox", name="Tycoon").check()
    lobby.get_by_text("Options", exact=True).click()
    lobby.get_by_label("Winning bank").fill("25")
    lobby.get_by_label("Hand limit").fill("99")
    expect(lobby.locator("#verdict")).to_contain_text("hand_limit")
    lobby.get_by_label("Hand limit").fill("9")
    lobby.get_by_role("checkbox", name="Tycoon").uncheck()  # Its option must go with it.
    lobby.get_by_label("Name of seat 1").fill("<i>Ann</i>")
    button(lobby, "Add a person").click()
    lobby.keyboard.type("Cat")
    button(lobby, "Start the table").click()

    card = lobby.locator(".table-card[open]")
    expect(card).to_contain_text("<i>Ann</i>, Bot 2 and Cat")
    expect(card.get_by_role("textbox")).to_have_count(3)
    for whom, seat in {"<i>Ann</i>": 0, "Cat": 2, "spectators": None}.items():
        with seated(card.get_by_label(f"Link for {whom}", exact=True).input_value()) as guest:
            assert (guest.hello["seat"], guest.hello["variants"]) == (seat, ["No Deal Breakers"])
    assert guest.hello["schema"]["options"]["hand_limit"]["value"] == 9
    assert_usable(lobby)


def test_the_keyboard_alone_starts_a_table_changes_a_seat_and_deletes_it(lobby, server):
    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(30):
            lobby.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail("Tab does not reach it")

    tab_to(lobby.get_by_label("Name of seat 2"))
    lobby.keyboard.type("Player 1")
    tab_to(button(lobby, "Start the table"))
    lobby.keyboard.press("Enter")
    expect(lobby.locator("#outcome")).to_contain_text("Two seats have the same name.")
    tab_to(lobby.get_by_label("Name of seat 2"))
    lobby.keyboard.type("Zed")
    tab_to(button(lobby, "Start the table"))
    lobby.keyboard.press("Enter")
    tab_to(lobby.get_by_label("Who plays for Zed"))
    lobby.keyboard.press("ArrowUp")

    expect(lobby.get_by_label("Link for Zed", exact=True)).to_be_visible()
    expect(lobby.get_by_label("Who plays for Zed")).to_be_focused()
    table = server.host("GET", "tables")["tables"][0]
    assert (table["title"], table["seats"][1]["bot"]) == ("Tic-Tac-Toe", None)

    lobby.once("dialog", lambda dialog: dialog.accept())
    tab_to(button(lobby, "Delete"))
    lobby.keyboard.press("Enter")
    expect(lobby.get_by_text(f"Table {table['id']}:")).to_have_count(0)
    assert table["id"] not in [each["id"] for each in server.host("GET", "tables")["tables"]]


def test_a_clash_names_both_rules_and_shows_both_lines(lobby):
    lobby.get_by_role("radio", name="Monopoly Deal").check()
    lobby.get_by_role("checkbox", name="Big table").check()
    expect(lobby.get_by_label("Name of seat")).to_have_count(6)
    lobby.get_by_role("link", name="Workshop").click()
    lobby.get_by_label("Your rule").fill('variant "Q" extends monopoly_deal\nset sets_to_win = 2')

    verdict = lobby.locator("#verdict")
    expect(verdict).to_contain_text("Big table and your rule cannot be played together.")
    expect(verdict.locator("pre")).to_contain_text(["sets_to_win = 2", "sets_to_win = 5"])
    expect(lobby.locator(".choice", has_text="Big table")).to_contain_text("Clashes with your rule")


def test_a_rule_is_mended_in_place_then_downloaded_and_played(workshop):
    box = workshop.get_by_label("Your rule")
    box.fill('variant "No centre" extends tic_tac_toe\n"\N{GAME DIE} <b>Not</b> five."\n')
    box.press_sequentially("extend action mark:\nrequire sqare.number != 5")

    expect(workshop.locator(".editor mark")).to_have_text("sqare")
    expect(workshop.locator("#verdict")).to_contain_text("did you mean 'square'?")
    assert_usable(workshop)
    inks = workshop.locator(".backdrop div").evaluate_all(
        "lines => lines.map(line => getComputedStyle(line, '::before').color)"
    )
    assert inks[0] == inks[2] != inks[3]  # Only the faulty line's number stands out.
    button(workshop, "Line 4, column 13").click()
    workshop.keyboard.type("square")
    expect(workshop.locator("#verdict")).to_contain_text("The rule compiles")

    workshop.reload()
    name, text = downloaded(workshop, button(workshop, "Download the file"))
    assert (name, rulelang.loads(text).variants) == ("no_centre.rules", ("No centre",))
    button(workshop, "Start a table with it").click()
    with seated(workshop.locator(".table-card[open] input").first.input_value()) as guest:
        assert len(guest.frame["actions"]) == 8


def test_the_keyboard_completes_names_and_enter_takes_only_what_is_selected(workshop):
    box, keys = workshop.get_by_label("Your rule"), workshop.keyboard
    options = workshop.get_by_role("listbox", name="Suggestions").get_by_role("option")
    top = 'variant "\N{GAME DIE}" extends tic_tac_toe\n'
    box.fill(top)
    keys.type("extend action ")
    expect(options).to_have_text(["mark action"])
    keys.press("Tab")
    keys.type(":\nrequire square.nu")
    expect(options).to_have_text(["number field"])
    keys.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", options.get_attribute("id"))
    assert_usable(workshop)
    keys.press("Enter")
    keys.type(" != 5 or squ")
    expect(options.first).to_be_visible()
    keys.press("Enter")
    written = f"{top}extend action mark:\n    require square.number != 5 or squ\n    "
    expect(box).to_have_value(written)

    keys.press("Control+Space")
    expect(options.first).to_have_attribute("aria-selected", "true")
    keys.press("Escape")
    keys.press("Tab")
    expect(box).not_to_be_focused()
    expect(box).to_have_value(written)


def test_a_tap_completes_a_word_from_its_middle_and_can_be_undone(workshop):
    box = workshop.get_by_label("Your rule")
    text = 'variant "\N{GAME DIE}" extends tic_tac_toe\nremove action maxx # \N{GAME DIE}'
    box.fill(text)
    for _ in "xx # .":
        box.press("ArrowLeft")
    button(workshop, "Suggest").click()
    workshop.get_by_role("option", name="mark").click()

    expect(box).to_have_value(text.replace("maxx", "mark"))
    workshop.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value(text)


def test_a_cards_name_is_completed_with_its_closing_quote(workshop):
    box = workshop.get_by_label("Your rule")
    text = 'game "G"\ncard Gem\nzone box: pile\ndeck main in box:\n    2 x Gem "Red Gem"\nset '
    box.fill(text)
    workshop.keyboard.type('"Red g')
    workshop.get_by_role("option", name="Red Gem").click()

    expect(box).to_have_value(f'{text}"Red Gem"')


def test_a_failing_game_is_stepped_through_and_kept_as_a_scenario(workshop, tmp_path):
    file = tmp_path / "roomy.rules"
    file.write_text('variant "Roomy" extends tic_tac_toe\ninvariant roomy: count(free) > 6\n')
    with workshop.expect_file_chooser() as chooser:
        button(workshop, "Open a file").click()
    chooser.value.set_files(file)
    expect(workshop.get_by_label("Your rule")).to_have_value(file.read_text())
    button(workshop, "Test").click()

    failure = workshop.locator(".failure", has_text="The invariant roomy is broken")
    expect(failure).to_contain_text("count(free) is 6")
    button(failure, "Keep it as a scenario").click()
    text = workshop.get_by_label("Your rule").input_value()
    assert text.startswith(file.read_text()) and "\nscenario " in text
    rulelang.loads(text)

    replay = failure.get_by_role("link", name="Step through the game")
    workshop.goto(replay.evaluate("link => link.href"))
    for move in (1, 2, 3):
        expect(workshop.get_by_text("Here the game fails.")).to_have_count(0)
        button(workshop, "Next").click()
        expect(workshop.locator("#position")).to_have_text(f"Move {move} of 3")
    expect(workshop.locator("#story")).to_contain_text("count(free) is 6")


def test_a_long_file_opens_at_once_and_may_be_a_whole_game(workshop, tmp_path):
    file = tmp_path / "hearts.rules"
    file.write_text(HEARTS.read_text() + "# A long file.\n" * 2000)
    workshop.get_by_label("Your rule").wait_for()
    workshop.locator("input[type=file]").set_input_files(file)

    expect(workshop.get_by_label("Name of seat")).to_have_count(4)
    assert workshop.get_by_label("Your rule").input_value() == file.read_text()


def test_a_finished_game_is_replayed_and_downloaded(browser, server):
    table = server.new_table("goofspiel", ["random", "random"])
    with seated(table["spectator"]["link"]) as watcher:
        watcher.wait()
    moves = watcher.frame["at"]

    with visiting(browser, f"{server.host_link}#table-{table['id']}", width=PHONE) as page:
        _, text = downloaded(page, page.get_by_role("link", name="Download the game"))
        assert rulelang.from_json(text).is_over
        page.get_by_role("link", name="Replay").click()
        position, scene = page.locator("#position"), page.locator("#scene")
        expect(position).to_have_text("The start")
        start = scene.text_content()

        page.keyboard.press("End")
        expect(position).to_have_text(f"Move {moves} of {moves}")
        assert scene.text_content() != start
        page.keyboard.press("ArrowLeft")
        expect(position).to_have_text(f"Move {moves - 1} of {moves}")
        assert_usable(page)
        button(page, "Play").click()
        expect(position).to_have_text(f"Move {moves} of {moves}")
        button(page, "Start").click()
        expect(scene).to_have_text(start)

        page.get_by_label("View", exact=True).select_option("As spectators saw it")
        expect(scene).to_contain_text("Ann")
        assert scene.text_content() != start
        assert downloaded(page, page.get_by_role("link", name="Download"))[1] == text

"""A real server, used as its pages use it. The tests share one, since starting workers is slow."""

import contextlib
import json
import random
import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

import rulelang
from tests.web.serving import api, request, seated, served, socket_to

OWN_GAME = """game "Secrets"
players 2 to 3
option length = 6 in 1..20

card Card
deck main in stock:
    1 x Card "Secret{n}x" for n in 1..30
zone stock: shuffled, seen by nobody
zone shown: seen by all
each player has:
    zone hand: seen by owner
    zone buried: seen by nobody

setup:
    for p in players: draw 2 from stock to p.hand
turn:
    draw 1 from stock to me.hand
    me acts
action show(card in me.hand):
    require not_at_once: turns > 0
    move card to shown
action bury(card in me.hand):
    move card to me.buried
ending out_of_time:
    when turns >= length
    winners me
"""
OWN = '"secrets.rules"'
VARIANT = f'variant "Ours" extends {OWN}\n'
PRIVATE = "in_a_private_file"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "secrets.rules").write_text(OWN_GAME)
    (folder / "private.rules").write_text(f'library "Private"\nvar {PRIVATE} = {PRIVATE}\n')
    (folder / "private.csv").write_text(f"name,{PRIVATE}\n{PRIVATE},1\n")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    limits = {"REQUESTS_A_SECOND": 1000}
    with (
        served(folder, str(folder / "secrets.rules"), limits=limits) as server,
        # While it has a visitor, its dealer is there for the other tables of this game.
        seated(server.new_table("tic_tac_toe", [None, None])["spectator"]["link"]),
    ):
        yield server


@pytest.fixture
def table(server):
    return server.new_table("tic_tac_toe", [None, None])


def links(table):
    return [*(seat["link"] for seat in table["seats"]), table["spectator"]["link"]]


def first_action(browser):
    return browser.wait()["actions"][0]["text"]


def play_out(browsers, choices):
    """Random moves for these seats, until all of them have been told of the end."""
    at = 0
    while True:
        for browser in browsers:
            while browser.frame["at"] < at:
                browser.next("frame")
        at = max(browser.frame["at"] for browser in browsers)
        frames = [browser.frame for browser in browsers]
        if all(frame["view"]["is_over"] for frame in frames):
            return
        if all(frame["at"] == at for frame in frames):
            at += 1
            for browser in browsers:
                if actions := browser.frame["actions"]:
                    assert browser.move(choices.choice(actions)["text"])["type"] == "ack"


class TestMoves:
    def test_a_move_is_pushed_to_all_and_only_the_decider_has_actions(self, table):
        ann, bob, spectator = links(table)
        with seated(ann) as ann, seated(bob) as bob, seated(spectator) as spectator:
            assert [each.hello["seat"] for each in (ann, bob, spectator)] == [0, 1, None]
            assert ann.move(first_action(ann)) == {"type": "ack", "id": 1, "at": 1}
            frames = [ann.frame, bob.next("frame")["frame"], spectator.next("frame")["frame"]]

        assert [len(frame["actions"]) for frame in frames] == [0, 8, 0]
        assert [bool(frame["prompt"]) for frame in frames] == [False, True, False]
        assert all(frame["events"][0]["text"].startswith("Ann") for frame in frames)

    def test_a_move_that_is_repeated_or_not_ones_own_changes_nothing(self, table):
        ann, bob, spectator = links(table)
        with seated(ann) as ann, seated(bob) as bob, seated(spectator) as spectator:
            ann.move(taken := first_action(ann))
            free = first_action(bob)
            replies = [
                ann.ask("move", at=0, action=taken),
                bob.ask("move", at=0, action=free),
                bob.ask("move", at=2, action=free),
                ann.ask("move", at=1, action=free),
                spectator.ask("move", at=1, action=free),
                spectator.ask("resign"),
                bob.move(taken),
                bob.ask("move", at="1", action=free),
                bob.ask("dance"),
            ]
            codes = ["stale"] * 3 + ["turn"] * 3 + ["illegal"] + ["malformed"] * 2
            assert [reply["code"] for reply in replies] == codes
            assert bob.move(free)["at"] == 2

    def test_of_two_screens_that_move_at_once_one_counts(self, table):
        with seated(links(table)[0]) as one, seated(links(table)[0]) as other:
            for browser, offer in zip((one, other), one.frame["actions"], strict=False):
                browser.socket.send(json.dumps({"type": "move", "at": 0, "action": offer["text"]}))
            replies = [browser.next("ack", "refused") for browser in (one, other)]

        assert {reply.get("code") for reply in replies} == {None, "stale"}

    def test_a_new_connection_resumes_with_the_log(self, table):
        with seated(links(table)[0]) as ann:
            ann.move(first_action(ann))
        with seated(links(table)[0]) as again:
            assert again.frame["view"] == ann.frame["view"]
            assert again.frame["events"] == ann.hello["frame"]["events"] + ann.frame["events"]

    def test_seats_are_told_who_is_there(self, table):
        with seated(links(table)[0]) as ann:
            with seated(links(table)[1]):
                assert ann.next("seats")["seats"][1]["online"]
            assert not ann.next("seats")["seats"][1]["online"]

    def test_a_player_can_resign_out_of_turn(self, table):
        with seated(links(table)[1]) as bob:
            assert bob.ask("resign")["type"] == "ack"
            assert (bob.frame["view"]["winners"], bob.frame["resigned"]) == ([0], [1])
            assert bob.ask("resign")["reason"] == "The game is over."

    def test_a_bot_can_take_a_seat_and_give_it_back(self, server, table):
        with seated(links(table)[0]) as ann, seated(links(table)[1]) as bob:
            assert ann.ask("bot", bot="random")["type"] == "ack"
            assert bob.wait()["at"] == 1
            assert ann.ask("bot", bot=None)["type"] == "ack"
            bob.move(first_action(bob))
            assert ann.move(first_action(ann))["at"] == 3
            told = server.host("POST", f"tables/{table['id']}/seats/1", {"bot": "search"})
            assert ann.wait()["at"] == 4

        assert told["seats"][1] == {"name": "Bob", "bot": "search", "link": None, "page": None}

    def test_a_deleted_table_closes_its_connections_for_good(self, server, table):
        with seated(links(table)[0]) as ann:
            server.host("DELETE", f"tables/{table['id']}")
            with pytest.raises(ConnectionClosed, match="4404"):
                ann.next("frame")
        with pytest.raises(ConnectionClosed, match="4404"), seated(links(table)[0]):
            pass
        assert table["id"] not in [each["id"] for each in server.host("GET", "tables")["tables"]]


class TestFaultyRules:
    TOP = 'game "Faulty"\nplayers 2\nvar stuck = false\nturn:\n    me acts\n'
    END = "ending over:\n    when turns >= 12\n    winners me\n"

    def test_a_move_that_fails_or_blocks_the_game_is_refused_and_a_bot_tries_another(self, server):
        actions = "action go(n in 0..2):\n    require not stuck\n    stuck = 2 / n == 1\n"
        table = server.new_table(None, [None, "random"], text=self.TOP + actions + self.END)
        with seated(links(table)[0]) as ann:
            assert [ann.move(action)["code"] for action in ("go 0", "go 2")] == ["failed"] * 2
            while ann.wait()["actions"]:
                ann.move("go 1")

        assert ann.frame["view"]["ending"] == "over"

    def test_a_game_that_ends_in_its_setup_is_over(self, server):
        rules = f"{self.TOP}action go:\n    stuck = true\nsetup:\n    end by dealt\n"
        table = server.new_table(None, [None, None], text=f"{rules}ending dealt:\n    winners p1\n")

        assert table["is_over"] and request("GET", api(links(table)[0], "download")).status == 200


class TestFinishedGames:
    def test_only_a_finished_game_is_replayed_or_downloaded(self, server, table):
        link = links(table)[0]
        with seated(link) as ann, seated(links(table)[1]) as bob:
            early = [request("GET", api(link, path)).status for path in ("download", "replay")]
            play_out([ann, bob], random.Random(1))
        download = request("GET", api(link, "download"))
        state = rulelang.from_json(download.text)
        replay = json.loads(request("GET", api(link, "replay?seat=0&start=1&count=100")).text)
        live = [json.loads(text) for text in ann.received]
        live = [message["frame"] for message in live if message["type"] == "frame"]

        assert early == [409, 409]
        assert download.getheader("Content-Disposition").endswith('"tic_tac_toe.json"')
        assert (state.view(0).to_dict(), state.names) == (ann.frame["view"], ("Ann", "Bob"))
        assert replay["total"] == len(state.history) + 1
        assert replay["frames"] == [frame | {"actions": [], "prompt": None} for frame in live]
        assert server.host("GET", "tables")["tables"][0]["replay"]


class TestSecrets:
    def everything_else(self, link):
        paths = [
            link,
            link.replace("/table/", "/rules/"),
            api(link, "download"),
            api(link, "replay"),
        ]
        return [f"{(r := request('GET', path)).getheaders()}{r.text}" for path in paths]

    def test_a_browser_gets_no_card_that_its_seat_has_not_seen_and_no_key(self, server):
        table = server.new_table(OWN, [None, None, "greedy"], options={"length": 12})
        own, other, _, watching = links(table)
        with seated(own) as ann, seated(other) as bob, seated(watching) as spectator:
            pages = self.everything_else(own)
            # Asking about a card must not tell where it is.
            names = {f"Secret{n}x" for n in range(1, 31)} - set(
                ann.frame["view"]["players"][0]["zones"]["hand"]["cards"]
            )
            asked = len(ann.received)
            reasons = {
                str(ann.ask("why", card=name)["reasons"]).replace(name, "") for name in names
            }
            del ann.received[asked:]
            play_out([ann, bob, spectator], random.Random(2))
        saved = json.loads(request("GET", api(own, "download")).text)
        state = rulelang.from_json(json.dumps(saved | {"actions": []}))
        held = set()
        for action in saved["actions"]:
            held |= {card.name for card in state.world.p1.hand}
            state = state.apply(action)
        held |= {card.name for card in state.world.p1.hand}
        shown = {card.name for card in state.world.shown}
        schema = json.dumps(state.game.schema(3).to_dict(), separators=(",", ":"))

        def cards_sent(browser):
            return set(re.findall(r"Secret\d+x", "".join(browser.received).replace(schema, "")))

        assert len(reasons) == 1
        assert cards_sent(ann) == held | shown
        assert cards_sent(spectator) == shown
        assert cards_sent(bob) - held - shown
        keys = [saved["key"], *(link.rpartition("/")[2] for link in (server.host_link, other))]
        assert saved["seed"] is None and len(saved["key"]) == 64
        assert not [key for key in keys if key in "".join([*pages, *ann.received])]

    def test_in_monopoly_deal_a_seat_gets_only_names_that_have_been_in_its_sight(self, server):
        table = server.new_table("monopoly_deal", [None, None, "random"])
        with seated(links(table)[0]) as ann, seated(links(table)[1]) as bob:
            server.host("POST", f"tables/{table['id']}/seats/1", {"bot": "random"})
            choices = random.Random(3)
            while (frame := ann.wait())["at"] < 60 and frame["actions"]:
                ann.move(choices.choice(frame["actions"])["text"])
            bob.ask("resign"), ann.ask("resign")
        saved = json.loads(request("GET", api(links(table)[0], "download")).text)
        state = rulelang.from_json(json.dumps(saved | {"actions": []}))
        schema, seen, unseen = state.game.schema(3).cards, set(), 0
        cards, lands = set(schema), {name for name in schema if "Property" in schema[name].types}
        lands = {name for name in lands if "Wild" not in name}
        frames = [
            message["frame"] for message in map(json.loads, ann.received) if "frame" in message
        ]

        for frame, action in zip(frames[:55], saved["actions"], strict=False):
            world = state.world
            zones = [world.p1.hand, world.discard_pile]
            zones += [zone for p in world.players for zone in (p.bank, p.to_place, *p.piles)]
            seen |= {card.name for zone in zones for card in zone}
            # Notes speak of action cards and wilds by name, but of no other property.
            texts = {name if name in lands else json.dumps(name) for name in cards - seen}
            assert not [text for text in texts if text in json.dumps(frame)]
            unseen += len({card.name for card in world.p2.hand} - seen)
            if not isinstance(action, str):
                break
            state = state.apply(action)
        assert unseen > 0
        assert saved["key"] not in "".join(ann.received)

    def test_a_refusal_names_the_rule_and_a_failing_rule_only_its_place(self, server, folder):
        text = f'{VARIANT}action peek:\n    let n = 1 / (count(me.hand) - 3)\n    say "{{n}}"\n'
        table = server.new_table(OWN, [None, None], text=text)
        with seated(links(table)[0]) as ann, seated(links(table)[1]) as bob:
            card = ann.frame["actions"][0]["values"]["card"]
            assert "'not at once'" in ann.ask("why", action=f"show {card}")["reasons"][0]["reason"]
            assert ann.ask("why", card=card)["reasons"] == []
            assert bob.ask("why", card=card)["reasons"][0]["reason"] == "The decision is Ann's."
            refused = ann.move("peek")
            assert ann.move(f"bury {card}")["at"] == 1

        assert refused["code"] == "failed"
        assert refused["reason"].startswith("The rules fail at line 3 of house_rule.rules.")
        assert str(folder) not in "".join(ann.received)


class TestWorkshop:
    def test_the_catalogue_has_the_hosts_game_and_each_games_house_rules(self, server):
        catalogue = server.host("GET", "catalogue")
        games = {game["name"]: game for game in catalogue["games"]}
        variants = {each["name"]: each for each in games["monopoly_short"]["variants"]}

        assert catalogue["chosen"] == OWN and games[OWN]["players"] == [2, 3]
        assert variants["monopoly_by_the_book"]["includes"] == ["manage_between_turns"]
        assert "insurance" not in variants and all(each["about"] for each in variants.values())
        assert "no_traps" not in [each["name"] for each in games["monopoly_deal"]["variants"]]
        assert not re.search(r"\{\w+\}", json.dumps(catalogue)), "notes have their values"

    def test_a_clash_points_at_both_house_rules(self, server):
        clashing = ["monopoly_by_the_book", "first_come_buildings"]
        rules = {"game": "monopoly", "variants": clashing}
        problem = server.host("POST", "check", rules)["problems"][0]

        assert {problem[key]["file"] for key in ("at", "related")} == {
            f"{n}.rules" for n in clashing
        }
        assert server.ask("POST", "tables", rules | {"seats": [{"name": "Ann"}]})[0] == 422

    def test_an_error_is_placed_in_the_typed_text(self, server):
        checked = server.host("POST", "check", {"game": OWN, "text": f"{VARIANT}set lenght = 3\n"})
        spot = checked["problems"][0]["at"]

        assert "did you mean 'length'" in checked["problems"][0]["message"]
        assert (spot["typed"], spot["line"], spot["column"], spot["end_column"]) == (True, 2, 5, 11)

    def test_completion_knows_the_hosts_game_and_the_ticked_house_rules(self, server):
        def offered(text, **rules):
            found = server.host("POST", "complete", {"text": text, "offset": len(text), **rules})
            return text[found["start"] : found["end"]], [item["label"] for item in found["items"]]

        word, labels = offered(f'{VARIANT}"\N{GAME DIE}"\nset le', game=OWN)
        assert word == "le" and "length" in labels
        text = 'variant "V" extends monopoly_deal\nset '
        assert "winning_bank" not in offered(text, game="monopoly_deal")[1]
        assert "winning_bank" in offered(text, game="monopoly_deal", variants=["tycoon"])[1]
        assert "variant" in offered("\n", game=OWN)[1]

    @pytest.mark.parametrize("offset", [-1, 4, "1", None, True])
    def test_completion_needs_a_place_in_the_text(self, server, offset):
        status, data = server.ask("POST", "complete", {"text": "set", "offset": offset})

        assert status == 400 and data["error"].startswith("'offset' must be")

    def test_completion_lists_and_reads_no_file(self, server, folder):
        (folder / "unlisted.rules").write_text('library "L"\noption unlisted = 1\n')
        for lines in ('use "', 'use "unl', f'use "{folder}/unlisted.rules"\nset '):
            typed = {"game": OWN, "text": VARIANT + lines, "offset": len(VARIANT + lines)}

            assert "unlisted" not in json.dumps(server.host("POST", "complete", typed))

    def test_a_typed_rule_brings_its_options_and_its_page_of_the_rules(self, server):
        text = f'{VARIANT}"<script>alert(1)</script>"\noption spare = 1 in 1..3\nset length = 3\n'
        rules = {"game": OWN, "text": text, "options": {"spare": "2"}}
        checked = server.host("POST", "check", rules)
        page = request("GET", server.url + server.host("POST", "preview", rules)["page"][2:])
        bad = server.host("POST", "check", rules | {"options": {"spare": 4}})

        assert {each["name"]: each["value"] for each in checked["options"]} == {
            "length": 3,
            "spare": 2,
        }
        assert (checked["file_name"], len(checked["warnings"])) == ("ours.rules", 1)
        assert "&lt;script&gt;" in page.text and "<script" not in page.text
        assert "style-src 'sha256-" in page.getheader("Content-Security-Policy")
        assert bad["error"] == "Option 'spare' takes a number from 1 to 3, not 4."

    def test_failing_games_can_be_stepped_through(self, server):
        text = f"{VARIANT}invariant few_shown: count(shown) < 2\n"
        text += 'scenario "wrong":\n    then turns == 5\n'
        trial = server.host("POST", "test", {"game": OWN, "text": text, "games": 20})
        keys = [failure["page"].rpartition("/")[2] for failure in trial["failures"]]
        replays = [
            json.loads(request("GET", f"{server.url}/api/table/{key}/replay").text) for key in keys
        ]
        last = replays[0]["frames"][-1]

        assert not trial["passed"]
        titles = ["The invariant few_shown is broken", 'Scenario "wrong" fails']
        assert [failure["title"] for failure in trial["failures"]] == titles
        assert [replay["failure"]["at"]["line"] for replay in replays] == [2, 4]
        assert last["view"]["table"]["zones"]["shown"]["count"] == 2
        assert all(seat["zones"]["hand"]["cards"] for seat in last["view"]["players"])
        assert server.host("POST", "test", {"game": OWN, "games": 5})["passed"]

    @pytest.mark.parametrize("game", [OWN, None])
    @pytest.mark.parametrize(
        "lines",
        [
            'variant "V" extends "{}.rules"',
            'variant "V" extends tic_tac_toe, "{}.rules"',
            '{top}use "{}.rules"',
            '{top}deck more in box from "{}.csv"',
            '{top}table More from "{}.csv"',
            '{top}scenario "s":\n    variant "{}.rules"\n    then true',
        ],
    )
    def test_typed_rules_can_read_no_file(self, server, folder, game, lines):
        top = VARIANT if game else 'variant "V" extends tic_tac_toe\n'
        game = "tic_tac_toe" if game and "tic_tac_toe" in lines else game
        for path in ("private", (folder / "private").as_posix(), "../" * 20 + f"{folder}/private"):
            rules = {"game": game, "text": lines.format(path, top=top) + "\n"}
            checked = server.host("POST", "check", rules)

            assert "cannot name a file" in checked["problems"][0]["message"]
            assert PRIVATE not in json.dumps(checked)

    def test_typed_rules_have_no_claims_file(self, folder, server):
        for name in ("<text>", "house_rule", "ours", ""):
            (folder / f"{name}.claims.rules").write_text(f"{PRIVATE} {PRIVATE}\n")

        assert server.host("POST", "check", {"game": OWN, "text": VARIANT})["ok"]


class TestGuards:
    def test_no_name_is_taken_for_a_path_or_an_import(self, server, folder, table):
        (folder / "bot.py").write_text(
            f"open({str(folder / 'ran')!r}, 'w').close()\nplay = print\n"
        )
        path, seats = str(folder / "secrets.rules"), [{"name": "Ann"}, {"name": "Bob"}]
        bots = [f"{folder / 'bot.py'}:play", "search:999999999", ["greedy"]]
        bodies = [
            {"game": path, "seats": seats},
            {"game": OWN, "variants": [path], "seats": seats},
            *({"game": OWN, "seats": [seats[0], {"name": "Bob", "bot": bot}]} for bot in bots),
        ]

        assert {server.ask("POST", "tables", body)[0] for body in bodies} == {400}
        assert server.ask("POST", f"tables/{table['id']}/seats/0", {"bot": bots[0]})[0] == 400
        with seated(links(table)[0]) as ann:
            assert ann.ask("bot", bot=bots[0])["code"] == "malformed"
        assert not (folder / "ran").exists()

    @pytest.mark.parametrize(
        ("body", "status"),
        [
            (b"{", 400),
            (b"[]", 400),
            (b"[" * 100_000, 400),
            (b'{"game": "hearts", "text": "\\ud800"}', 400),
            (b'{"game": "hearts", "options": {"a": NaN}}', 400),
            (b" " * 1_000_001, 413),
            ({"text": "#" * 100_001}, 413),
            ({"options": {"length": {}}}, 400),
            ({"options": {"length": 1.5}}, 422),
            ({"variants": "insurance"}, 400),
            ({"variants": ["insurance"]}, 422),
            ({"seats": [{"name": "Ann"}]}, 422),
            ({"seats": [{"name": "Ann"}, {"name": " ann"}]}, 400),
            ({"seats": [{"name": "Ann"}, {"name": "B" * 25}]}, 400),
            ({"seats": [{"name": "Ann"}, {"name": "\x1b[2J"}]}, 400),
            ({"seats": ["Ann", "Bob"]}, 400),
        ],
        ids=lambda value: str(value)[:30],
    )
    def test_a_bad_request_gets_a_reason(self, server, body, status):
        good = {"game": OWN, "seats": [{"name": "Ann"}, {"name": "Bob"}]}
        answer = server.ask("POST", "tables", good | body if isinstance(body, dict) else body)

        assert answer[0] == status and answer[1]["error"].endswith(".")

    def test_only_the_hosts_link_does_what_the_host_does(self, server, table):
        seat_key = links(table)[0].rpartition("/")[2]
        paths = ["GET catalogue", "GET tables", "POST tables", "POST check", "POST test"]
        paths += [
            "POST preview",
            "POST complete",
            f"DELETE tables/{table['id']}",
            f"POST tables/{table['id']}/seats/0",
        ]
        for key in (seat_key, "%C3%A9"):
            for method, path in map(str.split, paths):
                assert request(method, f"{server.url}/api/host/{key}/{path}", {}).status == 403
            assert request("GET", f"{server.url}/workshop/{key}").status == 403
        assert request("GET", links(table)[0][:-1]).status == 404
        assert len(set(links(table))) == 3 and len(seat_key) == 32

    def test_another_name_or_site_is_refused(self, server, table):
        url, port = api(server.host_link, "tables"), server.url.rpartition(":")[2]
        good = [{}, {"Host": f"localhost:{port}"}, {"Origin": server.url}]
        bad = [{"Host": f"example.org:{port}"}, {"Host": "127.0.0.1.example.org"}]
        bad += [{"Origin": name} for name in ("null", "https://example.org", "http://127.0.0.1")]

        assert {request("GET", url, headers=headers).status for headers in good} == {200}
        assert {request("GET", url, headers=headers).status for headers in bad} == {403}
        with pytest.raises(InvalidStatus, match="403"):
            socket_to(links(table)[0], origin="https://example.org").__enter__()
        with seated(links(table)[0], origin=server.url) as ann:
            assert ann.hello["seat"] == 0

    def test_every_answer_has_a_strict_policy(self, server, table):
        for url in (f"{server.url}/", links(table)[0], f"{server.url}/static/../server.py"):
            response = request("GET", url)
            policy = response.getheader("Content-Security-Policy")

            assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert response.status == 404

    def test_a_long_message_or_a_ninth_connection_is_cut_off(self, table):
        with seated(links(table)[0]) as ann, pytest.raises(ConnectionClosed, match="1009"):
            ann.move("x" * 5000)
        with contextlib.ExitStack() as screens, pytest.raises(ConnectionClosed, match="4429"):
            for count in range(1, 20):  # noqa: B007 - it is read after the failure
                screens.enter_context(seated(links(table)[1]))
        assert count == 9

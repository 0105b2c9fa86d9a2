"""A game saved in format 1 opens as it was played, though its rules now mean something else."""

import json
import pickle
from pathlib import Path

import pytest

import rulelang
from tests.meaning.faulty import GAMES, facts


def saved(name):
    return json.loads((Path(__file__).parent / f"format_1/{name}.json").read_text("utf-8"))


@pytest.mark.parametrize("name", GAMES)
def test_it_opens_as_it_was_played_and_is_saved_again_in_format_1(name):
    record = saved(name)
    state = rulelang.from_json(json.dumps(record))

    assert facts(state) == record["as played"]
    assert json.loads(state.to_json())["version"] == 1
    assert facts(rulelang.from_json(state.to_json())) == record["as played"]
    assert facts(pickle.loads(pickle.dumps(state))) == record["as played"]


@pytest.mark.parametrize("name", GAMES)
def test_the_same_record_in_format_2_is_another_game(name):
    record = saved(name)
    rulelang.from_json(json.dumps(record))
    try:
        now = facts(rulelang.from_json(json.dumps(record | {"version": 2})))
    except rulelang.RecordError as error:
        now = str(error)

    assert now != record["as played"]

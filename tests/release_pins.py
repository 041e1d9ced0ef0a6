"""What a release promises, as data: its names, its seeded numbers and its stored files.

Run with a release's packages on PYTHONPATH, this writes them to the folder that it is given.
tests/released/ holds every later commit to what the first release wrote.
"""

import argparse
import contextlib
import hashlib
import importlib
import inspect
import json
import os
import shutil
import sys
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np

import redpoint_env
import redpoint_training
from redpoint_env import BatchEnv, redpoint_v0
from redpoint_env.records import offline_arrays, read_records
from redpoint_training import cli, evaluate, tournament, train

MODULES = [
    "redpoint_env",
    "redpoint_env.redpoint_v0",
    "redpoint_env.pictures",
    "redpoint_env.position",
    "redpoint_env.records",
    "redpoint_agents",
    "redpoint_training",
    "redpoint_training.analysis",
    "redpoint_training.arena",
]
# Classes that users meet without importing them.
UNNAMED = {
    "RedPoint-v0": lambda: type(gymnasium.make("RedPoint-v0").unwrapped),
    "make_vec": lambda: type(gymnasium.make_vec("RedPoint-v0")),
    "Run": lambda: inspect.signature(train).return_annotation,
    "Exploitation": lambda: inspect.signature(redpoint_training.exploit).return_annotation,
}
RULES = [
    "default",
    "players=2,capture=optional",
    "players=3,capture=compulsory,double_red_five=in_pile",
    "redeal=four_only,peek=false,no_points_bonus=false,double_red_five=off",
]
REWARDS = ["final", "dense", "luck_cancelled"]
EVERYTHING = {"history": True, "features": True}
TOURNAMENT = {"agents": ["random", "counter", "bot.py:Bot"], "vs": "greedy", "deals": 6}
BOT = "class Bot:\n    def act(self, view):\n        return view.legal_actions[-1]\n"
SMALL_RUN = {"rounds": 2, "width": 8, "batch_size": 16, "validation_deals": 4, "eval_deals": 4}


def named(path):
    if path in UNNAMED:
        return UNNAMED[path]()
    module, name = path.split(":")
    return getattr(importlib.import_module(module), name)


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def members(thing):
    """The parameters of a function, or of a class and its own methods. None for an attribute."""
    if inspect.isfunction(thing):
        return {"()": parameters(thing)}
    if not inspect.isclass(thing):
        return {}
    found = {}
    for kind in reversed(thing.__mro__):
        if kind.__module__.startswith("redpoint_"):
            for name in [*inspect.get_annotations(kind), *vars(kind)]:
                member = getattr(thing, name, None)
                is_method = inspect.isfunction(member) or inspect.ismethod(member)
                if name in ("__init__", "__new__") or not name.startswith("_"):
                    found[name] = parameters(member) if is_method else None
    return found


def flags(command):
    """How each of a command's arguments is spelt, how many values it takes, and its choices."""
    parser = argparse.ArgumentParser()
    importlib.import_module(f"{cli.__name__}.{command}").add_arguments(parser)
    return {
        spelling: [action.nargs, action.required, list(action.choices or [])]
        for action in parser._actions
        for spelling in action.option_strings or [action.dest]
    }


def digest(steps):
    total = hashlib.sha256()
    for step in steps:
        for part in map(np.asarray, step):
            total.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
    return total.hexdigest()[:16]


def pick(masks, number):
    """A legal card that changes with the step's number."""
    return (masks * ((np.arange(52) * 7 + number * 11) % 53 + 1)).argmax(axis=-1)


def aec_steps(**arguments):
    env = redpoint_v0.env(**arguments)
    for seed in (5, None):
        env.reset(seed=seed)
        for number, _ in enumerate(env.agent_iter()):
            seen, reward, terminated, _, _ = env.last()
            yield reward, terminated, env.state(), *env.observe("player_1").values()
            yield seen.values()
            env.step(None if terminated else pick(seen["action_mask"], number))


def one_seat_steps(**arguments):
    env = gymnasium.make("RedPoint-v0", opponents={"greedy": 1, "random": 1}, **arguments)
    seen, info = env.reset(seed=5)
    for number in range(40):
        seen, reward, terminated, _, info = env.step(pick(info["action_mask"], number))
        yield seen, reward, terminated, info["action_mask"], info["seat"]
        if terminated:
            seen, info = env.reset()


def vector_steps(**arguments):
    envs = gymnasium.make_vec("RedPoint-v0", 8, opponents="counter", skip_forced=True, **arguments)
    _, info = envs.reset(seed=5)
    for number in range(30):
        *step, info = envs.step(pick(info["action_mask"], number))
        yield *step, *(seen for seen in info.get("final_obs", ()) if seen is not None)


def batch_steps(**arguments):
    for opponents in (None, {"greedy": 1, "random": 1, "counter": 1}):
        batch = BatchEnv(64, seed=5, opponents=opponents, **arguments)
        yield batch.reset()
        for _ in range(70):
            yield batch.step(batch.random_actions())


STEPS = {"aec": aec_steps, "one seat": one_seat_steps, "vector": vector_steps, "batch": batch_steps}


def seeded_steps(kind, rules, reward):
    return digest(STEPS[kind](rules=rules, reward=reward, **EVERYTHING))


def numbers(result):
    """A result's JSON without what depends on the machine or the release."""
    if isinstance(result, dict):
        unsteady = ("seconds_per_decision", "package_version")
        return {key: numbers(value) for key, value in result.items() if key not in unsteady}
    return list(map(numbers, result)) if isinstance(result, list) else result


def seeded_result(agent, rules):
    return numbers(evaluate(agent, deals=300, seed=5, rules=rules, progress=False).to_dict())


def stored_games(path):
    return digest([offline_arrays(path), [record.players for record in read_records(path)]])


def stored_agent(path):
    return evaluate(path, deals=10, workers=1, progress=False).scores.tolist()


def _stopping(target, calls):
    """Ctrl-C, in place of a function's call after so many."""
    module, name = target.rsplit(".", 1)
    real, made = getattr(importlib.import_module(module), name), []

    def function(*arguments):
        made.append(1)
        if len(made) > calls:
            raise KeyboardInterrupt
        return real(*arguments)

    return mock.patch(target, function)


def _write_files():
    from sb3_contrib import MaskablePPO

    from redpoint_training.muon import Muon

    for name in ("games.jsonl", "games.jsonl.gz"):
        evaluate("counter", vs=["random"] * 2, deals=1, rules="players=3", record=name)
    Path("games.utf16.jsonl").write_text(Path("games.jsonl").read_text(), "utf-16")
    env = redpoint_training.RedPointVecEnv(2, features=True, seed=0)
    size = {"width": 8, "optimizer_class": Muon}
    model = MaskablePPO(redpoint_training.CardPolicy, env, 0.01, 8, 16, policy_kwargs=size, seed=0)
    model.learn(32).save("card_policy.zip")
    model.policy.network.save("policy.safetensors")
    train("flat_run", method="ppo", network="flat", steps=100, **SMALL_RUN | {"width": 2})
    with (
        contextlib.suppress(KeyboardInterrupt),
        _stopping("redpoint_training.learning.rounds.save_state", 1),
    ):
        train("half_run", steps=200, opponents={"counter | self | random": 1}, **SMALL_RUN)
    Path("bot.py").write_text(BOT)
    tournament(**TOURNAMENT, out="tournament", record="tournament.jsonl")
    with (
        contextlib.suppress(KeyboardInterrupt),
        _stopping("redpoint_training.arena.schedule._play_block", 2),
    ):
        tournament(**TOURNAMENT, out="half_tournament", record="half_tournament.jsonl", workers=1)
    tournament(["expert:worlds=0"], 6, vs="greedy", rules="players=2", out="expert_tournament")
    for logs in Path().glob("*/tensorboard"):  # They name the machine.
        shutil.rmtree(logs)


def _write(folder):
    os.chdir(folder)
    _write_files()
    paths = [f"{m}:{name}" for m in MODULES for name in importlib.import_module(m).__all__]
    pins = {
        "names": {path: members(named(path)) for path in [*paths, *UNNAMED]},
        "flags": {command: flags(command) for command in cli.COMMANDS},
        "features": dict(zip(redpoint_env.FEATURE_NAMES, redpoint_env.FEATURE_SCALES, strict=True)),
        "steps": {
            f"{kind} {rules} {reward}": seeded_steps(kind, rules, reward)
            for kind in STEPS
            for rules in RULES
            for reward in REWARDS
        },
        "results": {
            f"{agent} {rules}": seeded_result(agent, rules)
            for agent in ("random", "counter")
            for rules in RULES
        },
        "games": {"games.jsonl": stored_games("games.jsonl")},
        "agents": {
            path: stored_agent(path)
            for path in ("policy.safetensors", "card_policy.zip", "flat_run", "half_run")
        },
    }
    for name, entries in pins.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        Path(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    _write(sys.argv[1])

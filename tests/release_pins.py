"""What a release promises, as data: its documented names, its seeded numbers and its stored files.

    python tests/release_pins.py CHECKOUT FOLDER

With a release's packages on PYTHONPATH, this writes them to a new folder in tests/released/, whose
tests hold every later commit to them. It calls the packages only as their docs do.
"""

import argparse
import contextlib
import functools
import hashlib
import importlib
import inspect
import itertools
import json
import os
import re
import shutil
import sys
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np

import redpoint_env
from redpoint_env import BatchAgent, BatchEnv, Game, redpoint_v0, redpoint_v1
from redpoint_env.position import format_position, parse_position
from redpoint_env.records import offline_arrays, read_records
from redpoint_training import cli, compare, evaluate, generate, tournament

# Names


def named(path):
    module, name = path.split(":")
    return getattr(importlib.import_module(module), name)


def reference(checkout):
    """The modules that docs/api.rst shows whole, and the single names that it shows."""
    text = Path(checkout, "docs/api.rst").read_text("utf-8")
    singles = re.findall(r"auto(?:class|function):: (\S+)\.(\w+)", text)
    return re.findall(r"automodule:: (\S+)", text), [":".join(each) for each in singles]


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls", "_cls")
    ]


def members(thing):
    """The parameters of a call, as "()", and of a class's own methods. None for an attribute."""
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
                if name in ("__init__", "__new__"):
                    found["()"] = parameters(member)
                elif not name.startswith("_"):
                    found[name] = parameters(member) if is_method else None
    return found


def _documented(thing, pages):
    """The members that have a docstring, or that the class's own or a page names."""

    def is_shown(name):
        if name == "()":  # A result is only ever read.
            return not inspect.isclass(thing) or "Args:" in thing.__doc__
        member = getattr(thing, name, None)
        has_text = isinstance(member, property) or inspect.isroutine(member)
        mention = re.search(rf"[.`]{name}\b", pages) or f" {name}: " in thing.__doc__
        return bool(mention or (has_text and member.__doc__))

    shown = {name: value for name, value in members(thing).items() if is_shown(name)}
    return shown | ({"_fields": thing._fields} if hasattr(thing, "_fields") else {})


def _names(checkout):
    modules, paths = reference(checkout)
    paths += [f"{each}:{name}" for each in modules for name in named(f"{each}:__all__")]
    paths += [f"redpoint_env.redpoint_v{n}:{name}" for n in "01" for name in ("env", "raw_env")]
    pages = "".join(page.read_text("utf-8") for page in Path(checkout, "docs").glob("*.md"))
    return {path: _documented(named(path), pages) for path in sorted(paths)}


def flags(command):
    """How each of a command's arguments is spelt, how many values it takes, and its choices."""
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"{cli.__name__}.{command}").add_arguments(parser)
    return {
        spelling: [action.nargs, action.required, list(action.choices or [])]
        for action in parser._actions
        for spelling in action.option_strings or [action.dest]
    }


# Seeded play

RULES = [
    "default",
    "players=2,capture=optional",
    "players=3,capture=compulsory,double_red_five=in_pile",
    "redeal=four_only,peek=false,no_points_bonus=false,double_red_five=off",
    "players=3,black_aces=both,red_five_payment=5,redeal=any_three",
]
REWARDS = ["final", "dense", "luck_cancelled", "win", "rank"]
EXTRAS = ["planes", "history", "features"]
MIX = {"greedy": 1, "random": 1}


def digest(steps):
    total = hashlib.sha256()
    for step in steps:
        for part in map(np.asarray, step):
            total.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
    return total.hexdigest()[:16]


def pick(masks, number):
    """A legal action that changes with the step's number."""
    return (masks * ((np.arange(masks.shape[-1]) * 7 + number * 11) % 53 + 1)).argmax(axis=-1)


def aec_steps(version, **arguments):
    env = (redpoint_v0, redpoint_v1)[version].env(**arguments)
    for seed in (5, None):
        env.reset(seed=seed)
        for number, _ in enumerate(env.agent_iter()):
            seen, reward, terminated, _, _ = env.last()
            yield reward, terminated, env.state(), *env.observe("player_1").values()
            yield seen.values()
            env.step(None if terminated else pick(seen["action_mask"], number))


def one_seat_steps(version, opponents=MIX, **arguments):
    env = gymnasium.make(f"RedPoint-v{version}", opponents=opponents, **arguments)
    seen, info = env.reset(seed=5)
    for number in range(40):
        seen, reward, terminated, _, info = env.step(pick(info["action_mask"], number))
        yield seen, reward, terminated, info["action_mask"], info["seat"]
        if terminated:
            seen, info = env.reset()


def vector_steps(version, opponents="counter", skip_forced=True, **arguments):
    arguments |= {"opponents": opponents, "skip_forced": skip_forced}
    envs = gymnasium.make_vec(f"RedPoint-v{version}", 8, **arguments)
    deals_at_once = envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    _, info = envs.reset(seed=5)
    for number in range(30):
        *step, info = envs.step(pick(info["action_mask"], number))
        yield *step, *(info["final_obs"][row] for row in np.flatnonzero(step[2] & deals_at_once))


def batch_steps(version, **arguments):
    arguments["encoding"] = ("cards", "menu")[version]
    for opponents in (None, MIX | {"counter": 1}):
        batch = BatchEnv(64, seed=5, opponents=opponents, **arguments)
        yield batch.reset()
        for _ in range(70):
            yield batch.step(batch.random_actions())


def seated_steps(version, opponents, **arguments):
    """A batch with opponents, and the fields that its steps do not unpack to."""
    arguments |= {"encoding": ("cards", "menu")[version], "opponents": opponents, "state": True}
    batch = BatchEnv(8, seed=5, **arguments)
    t = batch.reset()
    for number in range(20):
        t = batch.step(pick(t.action_mask, number))
        yield *t, t.state, t.scores[t.terminated], batch.menu()
        if isinstance(opponents, dict):
            yield [t.opponents]


def advice_steps(agent):
    batch = BatchEnv(8, seed=5, encoding="menu")
    batch.reset()
    for _ in range(30):
        yield batch.actions_of(agent), batch.values_of(agent).round(3)
        batch.step(batch.random_actions())


def generated(agent, **arguments):
    data = generate(agent, 200, seed=5, state=True, progress=False, **arguments)
    yield *data, data.states
    if arguments.get("values"):
        yield [data.values.round(3)]


def starts():
    """Positions in mid-deal whose history is real: as games, as views and as text."""
    games = [Game(seed=seed) for seed in range(6)]
    for seed, game in enumerate(games):
        while game.turn < 3 * seed:
            game.step(game.legal_actions()[-1])
    views = [game.view() for game in games]
    return [*games[:2], *views[2:4], *map(format_position, views[4:])]


class Plain:
    def act(self, view):
        return view.legal_actions[view.turn % len(view.legal_actions)]


class Remembering:
    """Its card depends on the generator that it is given, and on all that it was asked since."""

    def reset(self, rng):
        self.rng, self.asked = rng, 0

    def act(self, view):
        self.asked += sum(view.hand)
        return view.legal_actions[(self.asked + self.rng.integers(6)) % len(view.legal_actions)]


def _recurrent(observations, masks, state):
    state = state + observations[:, :52].argmax(axis=1, keepdims=True)
    return pick(masks, state), state


def _logits(observations):
    return observations[:, 2:48:8] - observations[:, 3:48:8]


AGENTS = {
    "plain": Plain(),
    "remembering": Remembering(),
    "batched": BatchAgent(lambda _, masks: pick(masks, 3), encoding="menu", name="batched"),
    "recurrent": BatchAgent(_recurrent, initial_state=np.zeros(1, int), name="recurrent"),
    "logits": BatchAgent.from_logits(_logits, encoding="menu", name="logits"),
    "sampling": BatchAgent.from_logits(_logits, 1, encoding="menu", name="sampling"),
    "slipping": "greedy:epsilon=0.3",
}
SEARCHES = ["pimc:worlds=8", "ismcts:iterations=16", "oracle:lines=16", "expert_v0:worlds=16"]
KINDS = {"aec": aec_steps, "one seat": one_seat_steps, "vector": vector_steps, "batch": batch_steps}


def _steps():
    call = functools.partial
    for kind, steps in KINDS.items():
        for rules, reward in itertools.product(RULES, REWARDS):
            game, key = {"rules": rules, "reward": reward}, f"{kind} {rules} {reward}"
            yield key, call(steps, 0, **game, history=True, features=True)
            yield f"v1 {key}", call(steps, 1, **game)
        for extras, rules in itertools.product([*zip(EXTRAS), EXTRAS], RULES[:2]):
            more = dict.fromkeys(extras, True)
            yield f"v1 {kind} {rules} {' '.join(extras)}", call(steps, 1, rules=rules, **more)
    for version, mode in itertools.product((0, 1), ("NextStep", "SameStep")):
        options = {"autoreset_mode": mode, "skip_forced": False, "seat": 2}
        yield f"v{version} vector {mode}", call(vector_steps, version, **options)
    yield "v1 one seat skipping", call(one_seat_steps, 1, skip_forced=True, seat=1)
    for reward in REWARDS:
        yield f"v1 from starts {reward}", call(_from_starts, reward)
    line_up = [AGENTS["plain"], "counter", AGENTS["recurrent"]]
    for name, agent in (AGENTS | {"a line-up": line_up, "a mix": MIX | {Plain(): 1}}).items():
        for steps in (one_seat_steps, vector_steps, seated_steps):
            yield f"{steps.__name__} against {name}", call(steps, 1, opponents=agent)
    for name in ("counter", "logits"):
        yield f"advice of {name}", call(advice_steps, AGENTS.get(name, name))
        yield f"values of {name}", call(generated, AGENTS.get(name, name), values=True)
    for name in ("random", "plain", "batched", "recurrent"):
        yield f"data of {name}", call(generated, AGENTS.get(name, name), encoding="menu")
    for rules, reward in zip(RULES, REWARDS, strict=True):
        options = {"rules": rules, "reward": reward, "epsilon": 0.2, "features": True}
        yield f"data {rules} {reward}", call(generated, "counter", **options)


def _from_starts(reward):
    return seated_steps(1, "greedy", starts=starts(), reward=reward)


UNSTEADY = (
    "seconds_per_decision",
    "package_version",
    "format_version",
    "expert_version",
    "resolved",  # Where an agent's file lay.
    "contents",  # A digest that earlier releases took of Python objects.
)


def numbers(result):
    """A result's JSON without what depends on the machine or the release."""
    if isinstance(result, dict):
        return {key: numbers(value) for key, value in result.items() if key not in UNSTEADY}
    return list(map(numbers, result)) if isinstance(result, list) else result


# An interval is now at least 30 points over the number of deals, which widens a few pinned ones.
NARROWEST = (30 / 6, 30 / 300)


def assert_holds(now, released):
    """A later release may add keys, and another processor may round a sum differently."""
    if isinstance(released, dict):
        for key, value in released.items():
            if not (key.endswith("ci95") and now[key] in NARROWEST and now[key] > value):
                assert_holds(now[key], value)
    elif isinstance(released, list):
        for each, old in zip(now, released, strict=True):
            assert_holds(each, old)
    elif isinstance(released, float):
        assert abs(now - released) <= 1e-9, (now, released)
    else:
        assert now == released, (now, released)


def _reported(function, *arguments, **options):
    return numbers(function(*arguments, seed=5, progress=False, **options).to_dict())


def _scored(agent, vs):
    result = evaluate(agent, vs, deals=70, seed=5, workers=1, progress=False)
    return [digest([[result.scores, result.orders]]), result.mean]


def _results():
    call = functools.partial
    for agent, rules in itertools.product(("random", "counter"), RULES):
        yield f"{agent} {rules}", call(_reported, evaluate, agent, deals=300, rules=rules)
    yield "a mix", call(_reported, evaluate, "counter", MIX, deals=300)
    yield "compare", call(_reported, compare, "counter", "greedy", deals=300)
    yield "compare rules", call(_reported, compare, "counter", deals=300, rules_b="peek=false")
    yield "until clear", call(_reported, compare, "counter", "greedy", until_clear=True)
    for name, agent in AGENTS.items():
        yield f"{name} against greedy", call(_scored, agent, "greedy")
        yield f"greedy against {name}", call(_scored, "greedy", agent)
    for name in SEARCHES:
        yield f"{name} against greedy", call(_scored, name, "greedy")


STEPS, RESULTS = dict(_steps()), dict(_results())

# Stored files

TOURNAMENT = {"agents": ["random", "counter", "bot.py:Bot"], "vs": "greedy", "deals": 6}
NETWORKS = {"agents": ["policy.safetensors", "card_policy.zip"], "vs": "greedy", "deals": 6}
BOT = """import os


class Bot:
    def act(self, view):
        if os.path.exists(os.environ.get("STOP_IF_EXISTS", "")):
            raise KeyboardInterrupt
        return view.legal_actions[-1]
"""
SMALL_RUN = {"rounds": 2, "width": 8, "batch_size": 16, "validation_deals": 4, "eval_deals": 4}
HALF_RUNS = {
    "half_run": {"steps": 200, "opponents": {"counter | self | bot.py:Bot": 1}},
    "half_ppo_run": {"method": "ppo", "steps": 100, "opponents": {"self": 1, "greedy": 1}},
    "half_menu_run": {"method": "ppo", "steps": 100, "encoding": "menu"},
    "half_flat_run": {"method": "ppo", "steps": 100, "network": "flat", "width": 2},
    "half_self_play_run": {"method": "self_play", "steps": 200},
}


@contextlib.contextmanager
def _stopping_in_round_2():
    """Ctrl-C, just before a run's state is saved for the second time."""
    replace = os.replace

    def stop(draft, target):
        if Path(target).name == "state.safetensors" and Path(target).exists():
            raise KeyboardInterrupt
        replace(draft, target)

    with contextlib.suppress(KeyboardInterrupt), mock.patch("os.replace", stop):
        yield
        raise AssertionError("the run was not stopped")


def write_files():
    """One of each kind, in the working folder."""
    from sb3_contrib import MaskablePPO

    from redpoint_training import CardPolicy, RedPointVecEnv, SelfPlayPPO, train

    Path("bot.py").write_text(BOT)
    Path("positions.txt").write_text("".join(f"{text}\n" for text in starts()[4:]))
    for name in ("games.jsonl", "games.jsonl.gz"):
        evaluate("counter", vs=["random"] * 2, deals=1, rules=RULES[-1], record=name)
    Path("games.utf16.jsonl").write_text(Path("games.jsonl").read_text(), "utf-16")
    generate("counter", 20, encoding="menu", values=True, out="data_set")
    env = RedPointVecEnv(2, features=True, seed=0)
    model = MaskablePPO(CardPolicy, env, 0.01, 8, 16, policy_kwargs={"width": 8}, seed=0)
    model.learn(32).save("card_policy.zip")
    model.policy.network.save("policy.safetensors")
    small = {"n_steps": 64, "batch_size": 32, "policy_kwargs": {"net_arch": [4]}}
    SelfPlayPPO("MlpPolicy", redpoint_v1.env(), seed=0, **small).learn(64).save("self_play.zip")
    for folder, settings in HALF_RUNS.items():
        with _stopping_in_round_2():
            train(folder, workers=1, progress=False, **SMALL_RUN | settings)
    for logs in Path().glob("*/tensorboard"):  # They name the machine.
        shutil.rmtree(logs)
    tournament(**TOURNAMENT, out="tournament", record="tournament.jsonl", workers=1)
    tournament(**NETWORKS, out="networks_tournament", workers=1)
    with (
        contextlib.suppress(KeyboardInterrupt),
        mock.patch.dict(os.environ, STOP_IF_EXISTS="half_tournament/blocks.sqlite"),
    ):
        tournament(**TOURNAMENT, out="half_tournament", record="half_tournament.jsonl", workers=1)


def write_export():
    import torch

    from redpoint_agents import export

    torch.manual_seed(0)
    export(torch.nn.Linear(57, 6), "export.onnx", encoding="menu")


def stored_games(path):
    return digest([offline_arrays(path), [record.players for record in read_records(path)]])


def stored_agent(path):
    return evaluate(path, deals=10, workers=1, progress=False).scores.tolist()


def stored_positions(path):
    return digest(
        [parse_position(line).observation()] for line in Path(path).read_text().splitlines()
    )


def file_pins():
    """What the files in the working folder hold."""
    agents = ["policy.safetensors", "card_policy.zip", "self_play.zip", *HALF_RUNS]
    agents += Path().glob("*.onnx")
    return {
        "games": {"games.jsonl": stored_games("games.jsonl")},
        "positions": {"positions.txt": stored_positions("positions.txt")},
        "agents": {str(path): stored_agent(path) for path in agents},
    }


def save(pins):
    for name, entries in pins.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        Path(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(checkout, folder):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Not every release sets it.
    checkout = Path(checkout).resolve()
    os.makedirs(folder)
    os.chdir(folder)
    write_files()
    write_export()
    save(file_pins())
    features = zip(redpoint_env.FEATURE_NAMES, redpoint_env.FEATURE_SCALES, strict=True)
    save(
        {
            "names": _names(checkout),
            "flags": {command: flags(command) for command in cli.COMMANDS},
            "features": dict(features),
            "steps": {key: digest(steps()) for key, steps in STEPS.items()},
            "results": {key: result() for key, result in RESULTS.items()},
        }
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

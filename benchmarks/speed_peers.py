"""Other libraries' games, each played the fastest way that its documentation gives."""

import importlib
from functools import partial
from typing import Any

import numpy as np
from speed_loops import BATCH_SIZES, Loop, Loops, aec_loop, pick

_STEPS_IN_A_SCAN = 8


def pettingzoo(module: str) -> Loops:
    """`raw_env` is the game without PettingZoo's checking wrappers."""
    yield aec_loop(importlib.import_module(f"pettingzoo.classic.{module}").raw_env())


def rlcard(game: str) -> Loops:
    env = importlib.import_module("rlcard").make(game, config={"seed": 0})

    def run() -> int:
        state, decisions = env.reset()[0], 0
        while not env.is_over():
            state = env.step(pick(list(state["legal_actions"])))[0]
            decisions += 1
        return decisions

    yield Loop(run, env.reset()[0]["obs"])


def open_spiel(in_place: bool) -> Loops:
    """`information_state_tensor` returns a list; an observer overwrites its one array."""
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game = pyspiel.load_game("hearts")
    observer = make_observation(game, INFO_STATE_OBS_TYPE)
    observe = observer.set_from if in_place else pyspiel.State.information_state_tensor

    def run() -> int:
        state, decisions = game.new_initial_state(), 0
        while (player := state.current_player()) != terminal:
            if player >= 0:  # Otherwise a card is dealt, and every legal one is as likely.
                observe(state, player)
                state.legal_actions_mask(player)
                decisions += 1
            state.apply_action(pick(state.legal_actions()))
        return decisions

    terminal = int(pyspiel.PlayerId.TERMINAL)
    yield Loop(run, observer.tensor)


def open_spiel_playouts() -> Loops:
    import pyspiel

    game = pyspiel.load_game("hearts")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def run() -> int:
        for seed in range(100):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return 100

    yield Loop(run)


def pgx() -> Loops:
    """`jit(vmap(step))` as in Pgx's README, and several steps in a `scan` as in its PPO example."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def step(carry: Any, _: None = None) -> Any:
        state, (key, for_actions, for_steps) = carry[0], jax.random.split(carry[1], 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        state = step_all(state, actions, jax.random.split(for_steps, len(actions)))
        # What is not returned, XLA would not compute.
        return (state, key), (state.observation, state.legal_action_mask, state.rewards)

    def loop(advance: Any, steps: int, size: int) -> Loop:
        key = jax.random.PRNGKey(0)
        carry = jax.jit(jax.vmap(env.init))(jax.random.split(key, size)), key

        def run() -> int:
            nonlocal carry
            carry, _ = jax.block_until_ready(advance(carry))
            return steps * size

        return Loop(run, np.asarray(carry[0].observation[0]), size)

    scan = jax.jit(partial(jax.lax.scan, step, length=_STEPS_IN_A_SCAN))
    yield loop(scan, _STEPS_IN_A_SCAN, BATCH_SIZES[0])
    for size in BATCH_SIZES:
        yield loop(jax.jit(step), 1, size)

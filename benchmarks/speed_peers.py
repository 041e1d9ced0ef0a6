"""For the speed benchmark: other libraries' games, each played the fastest way in its own docs.

A library is imported only by the function that needs it, so that our own rows run without any.
"""

import importlib
from collections.abc import Callable
from functools import partial

import numpy as np
from speed_loops import BATCH_SIZES, Loop, Loops, aec_loop, pick

_STEPS_IN_A_SCAN = 8
_PLAYOUTS_AT_ONCE = 100


def pettingzoo(module: str) -> Loops:
    """One of PettingZoo's classic games, as `raw_env`, which is without the checking wrappers."""
    yield aec_loop(importlib.import_module(f"pettingzoo.classic.{module}").raw_env())


def rlcard(game: str) -> Loops:
    """One of RLCard's games."""
    import rlcard

    env = rlcard.make(game, config={"seed": 0})

    def run() -> int:
        state, _ = env.reset()
        decisions = 0
        while not env.is_over():
            state, _ = env.step(pick(list(state["legal_actions"])))
            decisions += 1
        return decisions

    first_state, _ = env.reset()
    yield Loop(run, first_state["obs"])


def open_spiel(in_place: bool) -> Loops:
    """OpenSpiel's `hearts`, stepped from Python.

    With `in_place`, an observer overwrites one array. Otherwise each observation is a new list.
    """
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game = pyspiel.load_game("hearts")
    observer = make_observation(game, INFO_STATE_OBS_TYPE)
    observe = observer.set_from if in_place else pyspiel.State.information_state_tensor
    terminal = int(pyspiel.PlayerId.TERMINAL)
    chance = int(pyspiel.PlayerId.CHANCE)

    def run() -> int:
        state = game.new_initial_state()
        decisions = 0
        player = state.current_player()
        while player != terminal:
            if player != chance:
                observe(state, player)
                state.legal_actions_mask(player)
                decisions += 1
            state.apply_action(pick(state.legal_actions()))  # Chance deals evenly too.
            player = state.current_player()
        return decisions

    yield Loop(run, observer.tensor)


def open_spiel_playouts() -> Loops:
    """Whole games of `hearts` between random bots, all inside OpenSpiel's C++."""
    import pyspiel

    game = pyspiel.load_game("hearts")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def run() -> int:
        for seed in range(_PLAYOUTS_AT_ONCE):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return _PLAYOUTS_AT_ONCE

    yield Loop(run)


def pgx() -> Loops:
    """Pgx's `leduc_holdem`: a step a call, as in its README, and several, as in its PPO example."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))
    Carry = tuple[pgx.State, jax.Array]  # The games and an RNG key: what one step hands the next.

    def step(carry: Carry, _: None = None) -> tuple[Carry, object]:
        state, rng_key = carry
        next_key, action_key, step_key = jax.random.split(rng_key, 3)
        actions = act_randomly(action_key, state.legal_action_mask)
        state = step_all(state, actions, jax.random.split(step_key, len(actions)))
        outputs = (state.observation, state.legal_action_mask, state.rewards)
        return (state, next_key), outputs  # XLA would not compute what is not returned.

    def loop(advance: Callable[[Carry], tuple[Carry, object]], steps: int, size: int) -> Loop:
        rng_key = jax.random.PRNGKey(0)
        first_state = jax.jit(jax.vmap(env.init))(jax.random.split(rng_key, size))
        carry = (first_state, rng_key)

        def run() -> int:
            nonlocal carry
            carry, _ = jax.block_until_ready(advance(carry))
            return steps * size

        return Loop(run, np.asarray(first_state.observation[0]), size)

    several_steps = jax.jit(partial(jax.lax.scan, step, length=_STEPS_IN_A_SCAN))
    yield loop(several_steps, _STEPS_IN_A_SCAN, BATCH_SIZES[0])
    for size in BATCH_SIZES:
        yield loop(jax.jit(step), 1, size)

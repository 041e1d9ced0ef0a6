"""Bots as users write them."""

import os
import random
import signal
from dataclasses import dataclass, field
from pathlib import Path
from random import choice
from random import random as uniform

import numpy as np
from numpy.random import randint

from redpoint_agents import make
from redpoint_env import BatchAgent

MODULE_RNG = np.random.default_rng()


class First:
    def act(self, view):
        return view.legal_actions[0]


class Last:
    def act(self, view):
        return view.legal_actions[-1]


@dataclass(slots=True)
class Dice:
    rng: random.Random = field(default_factory=random.Random)


class Fickle:
    """Keeps state from game to game, and draws on every kind of chance, none of it seeded."""

    def __init__(self):
        self.moves, self.own, self.dice = 0, np.random.default_rng(), Dice()
        self.draw = random.Random().random

    def reset(self, rng):
        self.given = rng

    def act(self, view):
        self.moves += 1
        draws = [random.random(), uniform(), np.random.rand(), MODULE_RNG.random(), self.draw()]
        draws += [self.own.random(), self.given.random(), self.dice.rng.random()]
        number = self.moves + int(1000 * sum(draws)) + choice(range(12)) + randint(12)
        return view.legal_actions[number % len(view.legal_actions)]


class Raises:
    """Fails in a rare position, so that it gets through some deals first."""

    def act(self, view):
        if view.turn == 9 and {"AC", "AS"} <= {card.name for card in view.hand}:
            raise KeyError("two aces")
        return view.legal_actions[-1]


class Cheeky:
    def act(self, view):
        return view.unseen[0]


class DiesOnce(Fickle):
    """Kills the process that it plays in, some way into a block, unless it is `home`."""

    def __init__(self, mark, home):
        super().__init__()
        self.mark, self.home = Path(mark), home

    def act(self, view):
        if self.moves == 200 and os.getpid() != self.home and not self.mark.exists():
            self.mark.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(view)


class PlainGreedy:
    def act(self, view):
        return make("greedy").act(view)


def first_of_masks(observations, masks):
    return masks.argmax(axis=1)


def count_moves(observations, masks, moves):
    """Plays the legal card whose place is the number of its moves so far in this game."""
    places = moves % masks.sum(axis=1)
    return (masks.cumsum(axis=1) > places[:, None]).argmax(axis=1), moves + 1


def recurrent():
    return BatchAgent(count_moves, initial_state=0)


class CountsMoves:
    """The plain twin of `recurrent`."""

    def reset(self, rng):
        self.moves = -1

    def act(self, view):
        self.moves += 1
        return view.legal_actions[self.moves % len(view.legal_actions)]

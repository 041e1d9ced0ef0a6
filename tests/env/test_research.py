"""What a researcher's own loop takes from a batch: state, scores, advice, starts and records."""

import gymnasium
import numpy as np
import pytest
from scipy.stats import rankdata

from arena_bots import CountsMoves, Last, recurrent
from recorded import random_game
from redpoint_agents import make
from redpoint_env import BatchAgent, BatchEnv, Game, redpoint_v0, redpoint_v1
from redpoint_env.position import format_position
from redpoint_env.records import offline_arrays, read_records, record_games
from redpoint_training import RedPointVecEnv, evaluate

both_encodings = pytest.mark.parametrize("encoding", ["cards", "menu"])
LATE = random_game(1, actions=22)


def steps(batch, count=40):
    yield batch.reset()
    for _ in range(count):
        yield batch.step(batch.random_actions())


@both_encodings
@pytest.mark.parametrize("opponents", [None, "greedy"])
def test_the_state_holds_the_hidden_cards_from_the_movers_seat(encoding, opponents):
    options = {"rules": "players=3", "encoding": encoding, "opponents": opponents}
    batch, plain = BatchEnv(3, 0, state=True, **options), BatchEnv(3, 0, **options)
    for step, without in zip(steps(batch), steps(plain), strict=True):
        assert (step.observation == without.observation).all()
        assert without.state is None
        for row, state in enumerate(step.state):
            game, part = batch.game(row), batch.state_layout.part
            hands = [tuple(np.flatnonzero(hand)) for hand in part(state, "hands")]
            assert hands == [*game.hands[game.player :], *game.hands[: game.player], ()]
            assert [part(state, "stock")[card] for card in game.stock] == [
                *range(1, game.stock_size + 1)
            ]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled", "win", "rank"])
def test_scores_are_the_settlement_and_places_are_paid_from_them(reward, players):
    rules = f"players={players}"
    batches = (BatchEnv(300, 0, rules=rules, reward=each) for each in (reward, "final"))
    pairs = list(zip(*map(steps, batches), strict=True))
    assert all((step.scores == final.rewards).all() for step, final in pairs)
    scores, paid = (
        np.concatenate([getattr(step, part)[step.terminated] for step, _ in pairs])
        for part in ("scores", "rewards")
    )
    firsts = scores == scores.max(axis=1, keepdims=True)
    assert (firsts.sum(axis=1) > 1).any()
    if reward == "win":
        assert paid == pytest.approx(
            firsts / firsts.sum(axis=1, keepdims=True) - 1 / players, abs=1e-6
        )
    if reward == "rank":
        assert paid == pytest.approx(
            2 * (rankdata(scores, axis=1) - 1) / (players - 1) - 1, abs=1e-6
        )


@pytest.mark.parametrize(("reward", "best", "worst"), [("win", 0.75, -0.25), ("rank", 1, -1)])
def test_the_single_environments_pay_places_too(reward, best, worst):
    table, paid = redpoint_v1.env(reward=reward), {}
    table.reset(seed=0)
    for agent in table.agent_iter():
        _, paid[agent], is_over, _, _ = table.last()
        table.step(None if is_over else 0)
    assert (max(paid.values()), min(paid.values())) == (best, worst)
    env, is_over = gymnasium.make("RedPoint-v1", reward=reward), False
    env.reset(seed=0)
    while not is_over:
        _, last, is_over, _, _ = env.step(0)
    assert last == paid["player_0"]


def test_a_batch_says_which_opponents_a_row_drew():
    ended = [
        (t.opponents[t.terminated], t.scores[t.terminated, 0])
        for t in steps(BatchEnv(400, 0, opponents={"counter": 3, "random": 1}, seat=0))
    ]
    drawn, scores = map(np.concatenate, zip(*ended, strict=True))
    assert drawn.mean() == pytest.approx(0.25, abs=0.04)
    assert scores[drawn == 0].mean() < -15 < -5 < scores[drawn == 1].mean()


@both_encodings
@pytest.mark.parametrize("name", ["counter", "expert:worlds=0"])
def test_a_batch_gives_any_agents_action_and_values_in_each_row(encoding, name):
    batch, agent = BatchEnv(4, 0, encoding=encoding), make(name)
    for step in steps(batch, 30):
        actions, values, last = (
            batch.actions_of(name),
            batch.values_of(agent),
            batch.actions_of(Last()),
        )
        assert (np.isfinite(values) == step.action_mask).all()
        for row in range(4):
            view = batch.game(row).view()
            cards = view.menu if encoding == "menu" else range(52)
            assert (cards[actions[row]], cards[last[row]]) == (
                agent.act(view),
                view.legal_actions[-1],
            )
            for card, value in agent.values(view).items():
                assert values[row, cards.index(card)] == pytest.approx(value, abs=1e-4)


def test_an_adviser_with_a_state_is_first_shown_the_seats_earlier_moves():
    batch = BatchEnv(4, 0)
    *_, step = steps(batch, 12)
    assert (batch.actions_of(recurrent()) == batch.actions_of(CountsMoves())).all()
    assert (batch.actions_of(recurrent()) != step.action_mask.argmax(axis=1)).any()
    with pytest.raises(TypeError, match="has no values"):
        batch.values_of(Last())


@both_encodings
def test_an_agent_from_logits_masks_them_and_samples_by_its_temperature(encoding):
    size = 6 if encoding == "menu" else 52

    def logits(seen):
        return np.tile(np.arange(size) * 6 / size, (len(seen), 1))

    view, best = Game(seed=0).view(), BatchAgent.from_logits(logits, encoding=encoding)
    assert best.act(view) == (view.menu if encoding == "menu" else view.legal_actions)[-1]
    assert list(best.values(view)) == list(view.legal_actions)
    warm = BatchAgent.from_logits(logits, 2, encoding=encoding)
    odds = np.exp(np.array(list(best.values(view).values())) / 2)
    counts = np.bincount([view.legal_actions.index(warm.act(view)) for _ in range(2000)])
    assert counts / 2000 == pytest.approx(odds / odds.sum(), abs=0.04)
    short, long = (evaluate(warm, deals=deals).scores for deals in (3, 9))
    assert (long[:3] == short).all()


def test_logits_that_are_no_numbers_are_refused():
    broken = BatchAgent.from_logits(lambda seen: np.full((len(seen), 52), np.nan))
    with pytest.raises(ValueError, match="NaN"):
        broken.act(Game(seed=0).view())


@pytest.mark.parametrize("start", [LATE, LATE.view(), format_position(LATE.view())], ids=type)
def test_a_game_starts_as_it_is_and_a_view_with_fresh_hidden_cards(start):
    table, seat, batch = (
        redpoint_v0.env(),
        gymnasium.make("RedPoint-v1"),
        BatchEnv(8, 0, starts=[start]),
    )
    batch.reset()
    games = [batch.game(row) for row in range(8)]
    for env in (table, seat):
        env.reset(seed=0, options={"start": start})
        games.append(env.unwrapped.game)
    assert seat.unwrapped.seat == LATE.player
    assert {game.view() for game in games} == {LATE.view()}
    assert (len({game.stock for game in games}) == 1) == isinstance(start, Game)


@pytest.mark.parametrize("reward", ["final", "dense"])
@pytest.mark.parametrize("opponents", [None, "counter"])
def test_rewards_from_a_start_still_sum_to_the_score(reward, opponents):
    batch = BatchEnv(
        16, 0, reward=reward, opponents=opponents, starts=[LATE.view(), random_game(2, actions=9)]
    )
    owed, movers, endings = np.zeros((16, 4)), None, 0
    for step in steps(batch):
        owed += step.rewards
        for row in np.flatnonzero(step.terminated):
            seats = slice(None) if opponents is None else movers[row]
            assert owed[row, seats] == pytest.approx(step.scores[row, seats])
            assert batch.game(row).turn > 0
            owed[row], endings = 0, endings + 1
        movers = step.player
    assert endings > 16


def test_the_vector_environments_take_starts():
    wanted = LATE.view().observation(encoding="menu")
    envs = gymnasium.make_vec("RedPoint-v1", 2)
    assert (envs.reset(seed=0, options={"start": LATE})[0] == wanted).all()
    assert not (envs.reset()[0] == wanted).all()
    assert (RedPointVecEnv(2, encoding="menu", starts=[LATE]).reset() == wanted).all()


def test_the_arena_plays_a_start_from_its_movers_seat_alone():
    game, greedy = LATE.copy(), make("greedy")
    while not game.is_over:
        game.step(greedy.act(game.view()))
    result = evaluate("greedy", deals=3, starts=[LATE])
    assert (result.games, result.mean) == (3, game.scores[LATE.player])
    assert "1 chosen position" in str(result)


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([], "empty"),
        ([random_game(0)], "finished"),
        ([Game("players=3", 0)], "players=3"),
        ([3], "must be a Game"),
    ],
)
def test_a_start_that_cannot_be_played_is_refused(starts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BatchEnv(2, starts=starts)


@pytest.mark.parametrize(
    "env",
    [
        redpoint_v0.env,
        lambda: gymnasium.make("RedPoint-v1"),
        lambda: gymnasium.make_vec("RedPoint-v1"),
    ],
)
def test_an_unknown_option_is_named(env):
    with pytest.warns(UserWarning, match="dekc"):
        env().reset(options={"dekc": 1})


@pytest.mark.parametrize("options", [{}, {"opponents": "counter"}, {"starts": [LATE.view()]}])
def test_a_batch_records_each_game_that_it_finishes(tmp_path, options):
    batch = record_games(BatchEnv(5, 0, encoding="menu", **options), tmp_path / "games.jsonl.gz")
    scores = np.concatenate([step.scores[step.terminated] for step in steps(batch)])
    batch.close()
    records = list(read_records(tmp_path / "games.jsonl.gz"))
    assert [record.scores for record in records] == list(map(tuple, scores))
    assert all(r.players.count("learner") == ("opponents" in options) for r in records)
    assert len(offline_arrays(records)) == 8

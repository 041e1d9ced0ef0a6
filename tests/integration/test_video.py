import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest

from redpoint_env.pictures import to_rgb

moviepy = pytest.importorskip("moviepy")


def test_record_video_keeps_a_frame_for_each_step(tmp_path):
    env = gymnasium.make("RedPoint-v0", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    _, info = env.reset(seed=0)
    views, done = [env.unwrapped.view()], False
    while not done:
        _, _, done, _, info = env.step(int(info["action_mask"].argmax()))
        views.append(env.unwrapped.view())
    env.close()

    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        frames = list(clip.iter_frames())
    drawn = np.array([to_rgb(view)[::4, ::4] for view in views], float)
    errors = [np.abs(drawn - frame[::4, ::4]).mean(axis=(1, 2, 3)) for frame in frames]
    assert [error.argmin() for error in errors] == list(range(len(views)))
    assert max(error.min() for error in errors) < 5  # Of 255: what compression costs.


def test_the_example_trains_is_killed_goes_on_is_scored_plays_and_is_filmed(tmp_path):
    example = Path(__file__).parents[2] / "examples/sb3_whole_run.py"
    output = subprocess.check_output([sys.executable, example, "--out", tmp_path], text=True)
    print(output)
    resumed = int(re.search(r"killed\ngoing on from step (\S+)", output)[1].replace(",", ""))
    steps = pd.read_csv(tmp_path / "curve.csv").steps
    assert steps.iloc[0] == 20_480 <= resumed < 163_840 <= steps.iloc[-1]
    mean, ci95 = map(float, re.search(r"greedy: (\S+) \+/- (\S+)", output).groups())
    assert mean - ci95 > 0
    scores = list(map(int, re.findall(r"player_\d scored (\S+)", output)))
    assert (len(scores), sum(scores)) == (4, 0)
    (video,) = tmp_path.glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) >= 24
    assert np.abs(frames[0] - frames[20].astype(float)).mean() > 1

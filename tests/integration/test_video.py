import gymnasium
import numpy as np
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

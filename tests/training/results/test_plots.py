import subprocess
import sys

import pytest

from redpoint_training.results.plots import literal_text_options, new_plot, to_png


def test_a_plot_shows_itself_without_pyplot():
    script = (
        "import sys; from redpoint_training.results.plots import new_plot; "
        "print(new_plot(2, 1)._repr_png_()[1:4], 'matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"b'PNG'", b"False"]


def test_a_name_is_never_mathematics_and_missing_letters_get_one_warning():
    figure = new_plot(2, 1)
    figure.suptitle("$\\nothing$ \U0010fffd\U0010fffc", **literal_text_options())
    with pytest.warns(UserWarning, match="shows boxes") as caught:
        to_png(figure)
    assert len(caught) == 1

"""The compile cache, and what the compiler adds to Numba."""

import pytest

from processes import python
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.records import Small, record_type


def test_a_processor_without_special_instructions_plays_the_same(tmp_path):
    code = """
import numpy as np
from redpoint_env.core.rules.cards import nth
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import write_plane
out, cards = np.zeros(52, np.int8), 1 << 51 | 1 << 33 | 1 << 20 | 1
compiled(lambda cards, out: write_plane(cards, out, 0))(cards, out)
print(out.nonzero()[0].tolist(), [nth(cards, index) for index in range(4)])
"""
    printed = python(code, tmp_path, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path))
    assert printed == "[0, 20, 33, 51] [0, 20, 33, 51]"


@pytest.fixture
def package(tmp_path):
    """A compiled package whose `bot` calls a `rule` in another folder."""
    folder = tmp_path / "toy"
    folder.mkdir()
    jit = "from redpoint_env.compiler import compiled\n"
    (folder / "__init__.py").write_text("")
    (folder / "deep").mkdir()
    (folder / "deep/rule.py").write_text(f"{jit}@compiled\ndef rule():\n    return 1\n")
    bot = "from toy.deep.rule import rule\n@compiled\ndef bot():\n    return rule()\n"
    (folder / "bot.py").write_text(jit + bot)
    return folder


ASK = "from toy.bot import bot; print(bot(), 'cached' if bot.stats.cache_hits else 'compiled')"


def test_the_cache_is_used_until_a_callee_in_another_file_changes(package):
    assert python(ASK, package.parent) == "1 compiled"
    assert python(ASK, package.parent) == "1 cached"
    rule = package / "deep/rule.py"
    rule.write_text(rule.read_text().replace("return 1", "return 2"))
    assert python(ASK, package.parent) == "2 compiled"
    assert len(list(package.glob("__pycache__/bot.*.nbc"))) == 1, "stale code is cleared away"


def test_a_callee_is_not_compiled_again_for_a_new_caller_and_can_be_called_itself(package):
    python(ASK, package.parent)
    (stored,) = package.glob("deep/__pycache__/rule.*.nbc")
    before = stored.stat().st_mtime_ns
    bot = package / "bot.py"
    bot.write_text(bot.read_text().replace("return rule()", "return 5 + rule()"))
    printed = python(f"{ASK}; from toy.bot import rule; print(rule())", package.parent)
    assert printed.split() == ["6", "compiled", "1"]
    assert stored.stat().st_mtime_ns == before


def test_it_runs_where_nothing_is_writable(package):
    """A file stands where each cache folder would be made, which stops even root."""
    blocked = package / "__pycache__"
    blocked.write_text("")
    (package / "deep/__pycache__").write_text("")
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked))
    assert python(ASK, package.parent, **homes) == "1 compiled"
    assert not list(package.parent.rglob("*.nbc"))


def test_a_damaged_cache_file_is_compiled_again(package):
    python(ASK, package.parent)
    (file,) = package.glob("__pycache__/bot.*.nbc")
    whole = file.read_bytes()
    for damaged in (whole[:1024] + bytes(512) + whole[1536:], b"garbage\n"):
        file.write_bytes(damaged)
        assert python(ASK, package.parent) == "1 compiled"
    assert python(ASK, package.parent) == "1 cached"


def test_code_with_bounds_checks_is_cached_apart(package):
    python(ASK, package.parent, NUMBA_BOUNDSCHECK="0")
    assert python(ASK, package.parent, NUMBA_BOUNDSCHECK="1") == "1 compiled"


def test_two_functions_of_one_name_keep_their_own_code(tmp_path):
    (tmp_path / "twins.py").write_text("""
from redpoint_env.compiler import compiled
@compiled
def add(x): return x + 1
first = add
@compiled
def add(x): return x + 2
third, fourth = compiled(lambda x: x + 3), compiled(lambda x: x + 4)
print([function(0) for function in (first, add, third, fourth)], bool(add.stats.cache_hits))
""")
    printed = [python("import twins", tmp_path) for _ in range(2)]
    assert printed == ["[1, 2, 3, 4] False", "[1, 2, 3, 4] True"]


def test_a_long_compile_is_explained_once_and_a_cached_start_is_silent(package):
    code = "import redpoint_env.compiler.decorator as d; d.QUIET_SECONDS = 0\n" + ASK
    assert python(code, package.parent, "stderr").count("compiling") == 1
    assert python(code, package.parent, "stderr") == ""


def test_each_goes_through_a_set_from_its_lowest_card():
    @compiled
    def pairs(cards):
        digits = 0
        for low in each(cards):
            for high in each(cards >> low << low):
                digits = 10_000 * digits + 100 * low + high
        return digits

    assert pairs(1 << 51 | 1 << 7) == 707_0751_5151
    assert pairs(0) == 0


def test_a_record_that_is_compared_has_no_padding_whatever_its_fields():
    class Odd:
        cards: int
        rule: Small

    odd = record_type(Odd, compared=True)
    assert odd.itemsize == sum(odd[name].itemsize for name in odd.names) == 16

"""The compile cache, and what the compiler adds to Numba."""

from types import SimpleNamespace

import numba
import pytest

from processes import python
from redpoint_env.compiler import choice, compiled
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
SPEAK = "import redpoint_env.compiler.notice as notice; notice.QUIET_SECONDS = 0; "


def test_the_cache_is_used_until_a_callee_in_another_file_changes(package):
    assert python(ASK, package.parent) == "1 compiled"
    assert python(ASK, package.parent) == "1 cached"
    rule = package / "deep/rule.py"
    rule.write_text(rule.read_text().replace("return 1", "return 2"))
    assert python(ASK, package.parent) == "2 compiled"
    assert len(list(package.glob("__pycache__/bot.*.nbc"))) == 1, "stale code is cleared away"


@pytest.mark.parametrize("compiler", ["", "stock"])
def test_an_upgrade_under_an_open_process_leaves_no_old_code_for_later_ones(package, compiler):
    """The module that changes has only a constant, and nothing is compiled while it is old."""
    (package / "worth.py").write_text("import numpy as np\nWORTH = np.full(5000, 1)")
    rule = package / "deep/rule.py"
    rule.write_text("from toy import worth\n" + rule.read_text().replace("1", "worth.WORTH[2500]"))
    upgrade = "import toy.worth; open('toy/worth.py', 'a').write('; WORTH[2500] = 2'); "
    printed = [
        python(code, package.parent, REDPOINT_COMPILER=compiler) for code in (upgrade + ASK, ASK)
    ]
    assert printed == ["1 compiled", "2 compiled"]


def test_a_module_that_is_reloaded_leaves_no_new_code_under_its_old_name(package):
    rule = package / "deep/rule.py"
    rule.write_text("WORTH = 1\n" + rule.read_text().replace("return 1", "return WORTH"))
    python("from toy.deep.rule import rule; rule()", package.parent)
    reload = "import toy.deep.rule as module; module.rule(); module.WORTH = 2; "
    assert python(reload + ASK, package.parent) == "2 compiled"
    assert python(ASK, package.parent) == "1 compiled"


def test_another_build_of_python_has_files_of_its_own(package):
    python(ASK, package.parent)
    other = "import redpoint_env.compiler.cache as cache; cache.PYTHON_ABI += 't'; "
    assert python(other + ASK, package.parent) == "1 compiled"
    assert len(list(package.glob("__pycache__/bot.*.nbc"))) == 2


def test_a_callee_is_not_compiled_again_for_a_new_caller_and_can_be_called_itself(package):
    python(ASK, package.parent)
    (stored,) = package.glob("deep/__pycache__/rule.*.nbc")
    before = stored.stat().st_mtime_ns
    bot = package / "bot.py"
    bot.write_text(bot.read_text().replace("return rule()", "return 5 + rule()"))
    printed = python(f"{ASK}; from toy.bot import rule; print(rule())", package.parent)
    assert printed.split() == ["6", "compiled", "1"]
    assert stored.stat().st_mtime_ns == before


def test_it_runs_where_nothing_is_writable_and_says_what_to_set(package):
    """A file stands where each cache folder would be made, which stops even root."""
    (package / "__pycache__").write_text("")
    (package / "deep/__pycache__").write_text("")
    no_home = {"NUMBA_CACHE_LOCATOR_CLASSES": "InTreeCacheLocator"}  # Windows's cannot be moved.
    said = python(f"{SPEAK}{ASK}; assert bot() == 1", package.parent, "stderr", **no_home)
    assert "NUMBA_CACHE_DIR" in said
    assert "is cached" not in said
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
    assert python(SPEAK + ASK, package.parent, "stderr").count("is cached") == 1
    assert python(SPEAK + ASK, package.parent, "stderr") == ""


def test_an_untested_numba_uses_its_stock_compiler_and_none_of_our_pipeline(package):
    python(ASK, package.parent)
    later = "import numba; numba.version_info = numba.version_info._replace(short=(0, 999)); "
    ours = "; import sys; print('redpoint_env.compiler.pipeline' in sys.modules)"
    assert python(later + ASK + ours, package.parent).split() == ["1", "compiled", "False"]


@pytest.mark.parametrize(
    ("switch", "value"), [("OPT", 0), ("DEBUGINFO_DEFAULT", 1), ("DUMP_FUNC_OPT", 1)]
)
def test_a_switch_that_our_pipeline_would_ignore_chooses_the_stock_one(monkeypatch, switch, value):
    monkeypatch.delenv("REDPOINT_COMPILER", raising=False)
    monkeypatch.setattr(numba, "version_info", SimpleNamespace(short=choice.NEWEST_TESTED))
    assert not choice._wants_stock()
    monkeypatch.setattr(numba.config, switch, type(getattr(numba.config, switch))(value))
    assert choice._wants_stock()


def test_a_setting_that_cannot_work_is_named(monkeypatch):
    monkeypatch.setenv("REDPOINT_COMPILER", "numba")
    with pytest.raises(ValueError, match="REDPOINT_COMPILER must be 'stock' or empty"):
        choice._wants_stock()
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(ImportError, match="NUMBA_DISABLE_JIT"):
        compiled(lambda: 0)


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


def test_the_stock_compiler_does_not_take_a_workspace_for_a_bare_generator(tmp_path):
    """It warns of an experimental feature if one record's fields begin with all of another's."""
    code = """
import warnings
import numpy as np
from numba.core.errors import NumbaWarning
from redpoint_env.compiler import compiled
from redpoint_env.core.policies.signature import WORKSPACE
from redpoint_env.core.rules.generator import GENERATOR, below
warnings.simplefilter("always", NumbaWarning)
draw = compiled(lambda generators, workspaces: below(generators[0], 9) + below(workspaces[0], 9))
draw(np.zeros(1, GENERATOR), np.zeros(1, WORKSPACE))
"""
    settings = {"REDPOINT_COMPILER": "stock", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert "Warning" not in python(code, tmp_path, "stderr", **settings)

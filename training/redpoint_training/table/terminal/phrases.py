"""All that the terminal says, in each language."""

import os
from dataclasses import dataclass

from redpoint_env.util.checks import shown


@dataclass(frozen=True, kw_only=True)
class Phrases:
    you: str
    cheats: str
    nothing: str
    colon: str
    comma: str
    semicolon: str
    welcome: str
    house_rules: str
    help: str
    other_black: str
    deal: str
    draw: str
    draw_again: str
    order: str
    peek: str
    opening: str
    plays: str
    flips: str
    takes: str
    double_red_five: str
    turn: str
    points: str
    table: str
    hand: str
    bottom: str
    pile: str
    played_has_choice: str
    flipped_has_choice: str
    may_take: str
    either: str
    take_it: str
    lay_down: str
    ask_play: str
    ask_target: str
    ask_last: str
    ask_next: str
    not_understood: str
    not_in_hand: str
    must_capture: str
    not_a_target: str
    queen_or_quit: str
    hint: str
    hint_values: str
    judged: str
    no_hint: str
    settlement: str
    columns: tuple[str, ...]
    left_over: str
    totals: str
    dropped: str
    saved: str
    not_saved: str
    review: str


ENGLISH = Phrases(
    you="You",
    cheats="{} (cheats)",
    nothing="none",
    colon=": ",
    comma=", ",
    semicolon="; ",
    welcome="Pick Red Points",
    house_rules="House rules: {}",
    help=(
        "A to 9 take a card that makes 10; 10, J, Q and K take their own rank.\n"
        "Red aces are worth 20, red 2 to 8 their number, red 9 to K 10.\n"
        "Black cards: {black}.\n"
        "Type a number from the list, or a card like 10h. Also: hint, piles, help, quit."
    ),
    other_black="the rest 0",
    deal="Deal {}",
    draw="Draw for the lead",
    draw_again="A tie, so they draw again",
    order="Order of play",
    peek="You play last, so you see the bottom card: {}. It will be your last flip.",
    opening="Opening table",
    plays="play {}",
    flips="flip {}",
    takes="{move}, take {cards} (+{points})",
    double_red_five="{}, double red five",
    turn="Turn {turn} of {turns}, {stock} in the stock",
    points="Points",
    table="Table",
    hand="Hand",
    bottom="Bottom card",
    pile="{points} points",
    played_has_choice="You play {}, and have a choice:",
    flipped_has_choice="You flip {}, and have a choice:",
    may_take="takes {}",
    either=" or ",
    take_it="take it",
    lay_down="leave it on the table",
    ask_play="Your card",
    ask_target="Your choice",
    ask_last="Your card (Enter plays it)",
    ask_next="Enter for the next deal, or quit",
    not_understood="{} is not on the list. Type its number or a card like 10h, or hint or quit.",
    not_in_hand="{} is not in your hand.",
    must_capture="{} matches nothing, and you must capture when you can.",
    not_a_target="{pending} cannot take {card}.",
    queen_or_quit="For the queen, type {}. To leave, type quit.",
    hint="Hint from {agent}: {card}",
    hint_values="Its values, higher for better",
    judged="Those are points behind the best card, with expert playing on for you.",
    no_hint="{agent} could give no hint ({fault}).",
    settlement="Settlement of deal {}",
    columns=("", "Points", "Less {base}", "Double red five", "No points", "Score", "Total"),
    left_over="Left on the table, for nobody",
    totals="Totals after deal {}",
    dropped="The unfinished deal does not count.",
    saved="The finished deals are in {}",
    not_saved="To keep your deals in a file, play with --record FILE.",
    review="To see your costliest moves",
)

CHINESE = Phrases(
    you="你",
    cheats="{}（作弊）",
    nothing="無",
    colon="：",
    comma="、",
    semicolon="；",
    welcome="撿紅點",
    house_rules="自訂規則：{}",
    help=(
        "A 到 9 湊成 10 就能吃；10、J、Q、K 要同點數才能吃。\n"
        "紅 A 20 分，紅 2 到 8 照點數，紅 9 到 K 各 10 分。\n"
        "黑牌：{black}。\n"
        "請輸入編號或牌名（如 10h、紅心10）。\n"
        "也可以輸入：提示(h)、得分牌(p)、說明(?)、離開(q)。"
    ),
    other_black="其餘不計分",
    deal="第 {} 局",
    draw="抽牌決定頭家",
    draw_again="點數相同，再抽一次",
    order="出牌順序",
    peek="你是尾家，可以先看底牌：{}。這張牌最後會由你翻開。",
    opening="開局桌面",
    plays="出 {}",
    flips="翻 {}",
    takes="{move} 吃 {cards}（+{points}）",
    double_red_five="{}，雙紅五",
    turn="第 {turn} 手（共 {turns} 手），牌堆剩 {stock} 張",
    points="分數",
    table="桌面",
    hand="手牌",
    bottom="底牌",
    pile="{points} 分",
    played_has_choice="你出 {}，請選擇：",
    flipped_has_choice="你翻到 {}，請選擇要吃哪一張：",
    may_take="可吃 {}",
    either=" 或 ",
    take_it="吃這張",
    lay_down="不吃，留在桌上",
    ask_play="請出牌",
    ask_target="請選擇",
    ask_last="請出牌（按 Enter 直接出）",
    ask_next="按 Enter 開始下一局，或輸入 q 離開",
    not_understood="看不懂 {}。請輸入編號或牌名（如 10h），或輸入「提示」、「離開」。",
    not_in_hand="你手上沒有 {}。",
    must_capture="{} 吃不到牌；這個規則下有牌可吃就一定要吃。",
    not_a_target="{pending} 不能吃 {card}。",
    queen_or_quit="要出 Q 請輸入 {}；要離開請輸入「離開」或 quit。",
    hint="{agent} 建議：{card}",
    hint_values="各張牌的評分（越高越好）",
    judged="數字是比最好的牌少幾分，假設之後由 expert 替你打完。",
    no_hint="{agent} 無法提供提示（{fault}）。",
    settlement="第 {} 局結算",
    columns=("", "吃到的分數", "扣底分 {base}", "雙紅五", "零分獎勵", "本局輸贏", "累計"),
    left_over="留在桌上的牌（不計分）",
    totals="共玩了 {} 局，總成績",
    dropped="沒打完的這一局不列入計算。",
    saved="打完的牌局已存到 {}",
    not_saved="想把牌局存成檔案，下次請加上 --record 檔名。",
    review="想看看哪幾手最可惜",
)

_TRADITIONAL = ("zh-tw", "zh-hk", "zh-mo", "zh-hant")


def phrases_for(lang: str | None) -> Phrases:
    """The phrases of a language; without one, of the user's locale."""
    if lang is None:
        settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        return (
            CHINESE if _tag(next(filter(None, settings), "")).startswith(_TRADITIONAL) else ENGLISH
        )
    tag = _tag(lang) if isinstance(lang, str) else ""
    if tag == "zh" or tag.startswith(_TRADITIONAL):
        return CHINESE
    if tag.partition("-")[0] == "en":
        return ENGLISH
    raise ValueError(f"lang must be en or zh-TW, not {shown(lang)}")


def language_of(lang: str | None) -> str | None:
    """The front end's name for a language. Without one, the browser's is taken."""
    return None if lang is None else "zh-TW" if phrases_for(lang) is CHINESE else "en"


def _tag(name: str) -> str:
    return name.lower().replace("_", "-")

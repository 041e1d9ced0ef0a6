// How to play, under the house rules of the deal that is shown.

const cardOf = (name) => RANK_NAMES.indexOf(name.slice(0, -1)) * 4 + "SHDC".indexOf(name.at(-1));

// Each example is some cards' names, and a caption.
function examples(t, ...groups) {
  const figure = ([names, caption]) => {
    const faces = names.map(cardOf).map((card) => face(t, card, spoken(t, card)));
    return h("figure", {}, h("span", {}, faces), h("figcaption", {}, caption));
  };
  return h("div", { class: "examples" }, groups.map(figure));
}

function helpDialog(t) {
  const { rules, worth, base } = t.deal;
  const text = (...parts) => h("p", {}, nodes(parts).join(say(t, "space")));
  const heading = (key) => h("h3", {}, say(t, key));
  const priced = (name) => [[name], `${worth[cardOf(name)]} ${say(t, "pts")}`];
  const aces = ["AC", "AS"].map(cardOf).filter((card) => worth[card]);
  const inDeck = worth.reduce((sum, points) => sum + points);
  prefer(t, "knowsRules", true);
  showDialog(t, "help", () => [
    text(say(t, "helpAim")),
    heading("helpMatchTitle"),
    examples(t, [["3H", "7S"], "3 + 7"], [["AD", "9C"], "A + 9"], [["QH", "QS"], "Q = Q"]),
    text(say(t, "helpMatch"), say(t, "helpSuits")),
    heading("helpTurnTitle"),
    text(say(t, `rule=${rules.capture}`)),
    text(say(t, "helpFlip"), rules.peek && say(t, "helpPeek")),
    heading("helpPointsTitle"),
    examples(t, ...["AC", "AS", "AH", "KD", "7H", "8S"].map(priced)),
    h(
      "p",
      {},
      say(t, "helpRed") + say(t, "space"),
      phrase(t, aces.length ? "helpAces" : "helpNoAces", chips(t, aces)),
    ),
    heading("helpScoreTitle"),
    text(say(t, rules.capture === "optional" ? "helpBaseTaken" : "helpBase", plain(base), inDeck)),
    rules.double_red_five !== "off" && [
      examples(t, [["5H", "5D"], say(t, "double_red_five")]),
      text(say(t, `help=${rules.double_red_five}`, rules.red_five_payment)),
    ],
    rules.no_points_bonus && text(say(t, "helpNothing", plain(base))),
  ]);
}

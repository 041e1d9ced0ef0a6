// How to play, under the house rules of the deal that is shown.

// A row of pictures. Each group is some cards' names, and a caption.
function examples(ui, ...groups) {
  const figure = ([names, caption]) => {
    const faces = names.map(cardNamed).map((card) => cardFace(ui, card, spokenName(ui, card)));
    return h("figure", {}, h("span", {}, faces), h("figcaption", {}, caption));
  };
  return h("div", { class: "examples" }, groups.map(figure));
}

function helpDialog(ui) {
  const { rules, worth, base } = ui.deal;
  const text = (...parts) => h("p", {}, flatParts(parts).join(say(ui, "space")));
  const heading = (key) => h("h3", {}, say(ui, key));
  const withPoints = (name) => [[name], `${worth[cardNamed(name)]} ${say(ui, "pts")}`];
  const aces = ["AC", "AS"].map(cardNamed).filter((card) => worth[card]);
  const inDeck = worth.reduce((sum, points) => sum + points);
  setPreference(ui, "knowsRules", true);
  showDialog(ui, "help", () => [
    text(say(ui, "helpAim")),
    heading("helpMatchTitle"),
    examples(ui, [["3H", "7S"], "3 + 7"], [["AD", "9C"], "A + 9"], [["QH", "QS"], "Q = Q"]),
    text(say(ui, "helpMatch"), say(ui, "helpSuits")),
    heading("helpTurnTitle"),
    text(say(ui, `rule=${rules.capture}`)),
    text(say(ui, "helpFlip"), rules.peek && say(ui, "helpPeek")),
    heading("helpPointsTitle"),
    examples(ui, ...["AC", "AS", "AH", "KD", "7H", "8S"].map(withPoints)),
    h(
      "p",
      {},
      say(ui, "helpRed") + say(ui, "space"),
      phrase(ui, aces.length ? "helpAces" : "helpNoAces", chips(ui, aces)),
    ),
    heading("helpScoreTitle"),
    text(
      say(ui, rules.capture === "optional" ? "helpBaseTaken" : "helpBase", rounded(base), inDeck),
    ),
    rules.double_red_five !== "off" && [
      examples(ui, [["5H", "5D"], say(ui, "double_red_five")]),
      text(say(ui, `help=${rules.double_red_five}`, rules.red_five_payment)),
    ],
    rules.no_points_bonus && text(say(ui, "helpNothing", rounded(base))),
  ]);
}

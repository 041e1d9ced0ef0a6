// What both playing and replaying say beside the cards.

const WIDE_GAP = 10; // A value this far behind the best has no bar, unless another is further still.

const panel = (title, ...content) => h("section", { class: "panel" }, h("h2", {}, title), content);
const aside = (...content) => h("p", { class: "aside" }, content);

function moveInWords(t, move) {
  if (!move) return phrase(t, "leads", who(t, t.deal.leader));
  const verb = move.flipped ? "flips" : move.declines ? "declines" : "plays";
  return [
    phrase(t, verb, who(t, move.seat), chip(t, move.card)),
    move.captured.length > 0 && phrase(t, "takes", chips(t, move.captured), move.points),
    move.five && [say(t, "comma"), say(t, "five")],
    move.waits && say(t, "waits"),
  ];
}

// The latest first. `mark` may add to a step's line.
function moveList(t, mark) {
  const lines = t.deal.frames
    .slice(0, t.step + 1)
    .map(({ move }, step) => h("li", {}, moveInWords(t, move), mark(step)));
  return panel(say(t, "moves"), h("ol", { class: "log", reversed: "" }, lines.reverse()));
}

// The judge's values are estimates, in whole points. An agent's are its own exact numbers.
function valueInWords(t, value, margin) {
  if (value === null) return say(t, "noValue");
  if (!t.deal.adviser.judge) return signed(value, 2);
  const whole = signed(Math.round(value));
  if (margin) return `${whole} ± ${margin}`;
  return value === 0 ? whole : `≈ ${whole}`;
}

// A replay has the `chosen` card, and a hint has `margins`, by card.
function valueList(t, values, chosen, margins) {
  const known = values.map(([, value]) => value).filter(isShown);
  const best = Math.max(...known);
  const span = Math.max(best - Math.min(...known), WIDE_GAP);
  const pending = frameOf(t).move?.waits && frameOf(t).move.card;
  const row = ([card, value]) =>
    h(
      "li",
      { class: classes(card === chosen && "chosen", card === pending && "declines") },
      chip(t, card),
      h("span", { class: "value" }, valueInWords(t, value, margins?.get(card))),
      h("span", {
        class: classes("bar", value === best && "best"),
        "--share": value === null ? 0 : 1 - (0.97 * (best - value)) / span,
      }),
      h(
        "span",
        { class: "remark" },
        listed(t, card === pending && say(t, "layDown"), card === chosen && say(t, "chosen")),
      ),
    );
  const { judge, name } = t.deal.adviser;
  const byJudge = [say(t, "byJudge"), say(t, "space"), say(t, margins ? "margins" : "roughly")];
  return [
    h("ol", { class: "values" }, values.map(row)),
    aside(judge ? byJudge : say(t, "byAgent", name)),
  ];
}

function settlement(t) {
  const results = t.deal.settlement;
  const bonuses = ["double_red_five", "no_points"].filter((bonus) =>
    results.some((seat) => seat[bonus]),
  );
  const head = ["player", "points", "base", ...bonuses, "score"].map((key) => say(t, key));
  const rows = results.map((terms, seat) => [
    who(t, seat, true),
    terms.points,
    signed(-terms.base),
    ...bonuses.map((bonus) => signed(terms[bonus])),
    h("b", { class: classes("score", terms.score > 0 && "won") }, signed(terms.score)),
  ]);
  const named = (seats) => seats.map((seat, place) => [place > 0 && say(t, "and"), who(t, seat)]);
  const [winner, ...reasons] = t.deal.account.map(([key, seats, numbers]) =>
    phrase(t, key, named(seats), ...numbers.map((number) => number.replace("-", "−"))),
  );
  const { table } = frameOf(t);
  if (table.length) reasons.push(phrase(t, "leftOver", chips(t, table)));
  return [
    h("p", { class: "winner", role: "status" }, winner),
    grid("settlement", say(t, "settlement"), head, rows),
    h(
      "ul",
      { class: "account" },
      reasons.map((reason) => h("li", {}, reason)),
    ),
  ];
}

function houseRules(t) {
  const { rules, usual } = t.deal;
  const changed = Object.keys(rules).filter(
    (rule) => rule !== "players" && rules[rule] !== usual[rule],
  );
  const line = (rule) =>
    h("li", {}, say(t, "labelled", ruleName(t, rule), choiceName(t, rule, rules[rule])));
  return (
    changed.length > 0 &&
    panel(say(t, "houseRules"), h("ul", { class: "rules" }, changed.map(line)))
  );
}

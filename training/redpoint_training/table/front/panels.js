// What both playing and replaying say beside the cards.

// A value this far behind the best has the shortest bar, unless another is further still.
const WIDE_GAP = 10;
const MOST_SHORTENING = 0.97; // So that even that bar can be seen.

const panel = (title, ...content) => h("section", { class: "panel" }, h("h2", {}, title), content);
const footnote = (...content) => h("p", { class: "aside" }, content);

// A move as a sentence. The opening frame has no move, and says who leads.
function moveInWords(ui, move) {
  if (!move) return phrase(ui, "leads", seatTag(ui, ui.deal.leader));
  const playVerb = move.declines ? "declines" : "plays";
  const verb = move.flipped ? "flips" : playVerb;
  return [
    phrase(ui, verb, seatTag(ui, move.seat), chip(ui, move.card)),
    move.captured.length > 0 && phrase(ui, "takes", chips(ui, move.captured), move.points),
    move.five && [say(ui, "comma"), say(ui, "five")],
    move.waits && say(ui, "waits"),
  ];
}

// The moves so far, the latest first. `mark(step)` may add to a line.
function moveList(ui, mark) {
  const lines = ui.deal.frames
    .slice(0, ui.step + 1)
    .map(({ move }, step) => h("li", {}, moveInWords(ui, move), mark(step)));
  return panel(say(ui, "moves"), h("ol", { class: "log", reversed: "" }, lines.reverse()));
}

// A value as text. The judge's are estimates, in whole points, and an agent's its own exact
// numbers.
function valueInWords(ui, value, margin) {
  if (value === null) return say(ui, "noValue");
  if (!ui.deal.adviser.judge) return signed(value, 2);
  const whole = signed(Math.round(value));
  if (margin) return `${whole} ± ${margin}`;
  return value === 0 ? whole : `≈ ${whole}`;
}

// Each legal card with its value and a bar. A replay has the `chosen` card, and a hint has
// `margins`, by card.
function valueList(ui, values, chosen, margins) {
  const known = values.map(([, value]) => value).filter(isPresent);
  const best = Math.max(...known);
  const span = Math.max(best - Math.min(...known), WIDE_GAP);
  const pending = currentFrame(ui).move?.waits && currentFrame(ui).move.card;
  const barLength = (value) => (value === null ? 0 : 1 - (MOST_SHORTENING * (best - value)) / span);
  const row = ([card, value]) =>
    h(
      "li",
      { class: classes(card === chosen && "chosen", card === pending && "declines") },
      chip(ui, card),
      h("span", { class: "value" }, valueInWords(ui, value, margins?.get(card))),
      h("span", {
        class: classes("bar", value === best && "best"),
        "--share": barLength(value),
      }),
      h(
        "span",
        { class: "remark" },
        commaList(ui, card === pending && say(ui, "layDown"), card === chosen && say(ui, "chosen")),
      ),
    );
  const { judge, name } = ui.deal.adviser;
  const byJudge = [say(ui, "byJudge"), say(ui, "space"), say(ui, margins ? "margins" : "roughly")];
  return [
    h("ol", { class: "values" }, values.map(row)),
    footnote(judge ? byJudge : say(ui, "byAgent", name)),
  ];
}

// The end of a deal: who won, each seat's score item by item, and the reasons in sentences.
function settlementParts(ui) {
  const results = ui.deal.settlement;
  const bonuses = ["double_red_five", "no_points"].filter((bonus) =>
    results.some((seat) => seat[bonus]),
  );
  const head = ["player", "points", "base", ...bonuses, "score"].map((key) => say(ui, key));
  const rows = results.map((terms, seat) => [
    seatTag(ui, seat, true),
    terms.points,
    signed(-terms.base),
    ...bonuses.map((bonus) => signed(terms[bonus])),
    h("b", { class: classes("score", terms.score > 0 && "won") }, signed(terms.score)),
  ]);
  const named = (seats) =>
    seats.map((seat, place) => [place > 0 && say(ui, "and"), seatTag(ui, seat)]);
  const [winner, ...reasons] = ui.deal.account.map(([key, seats, numbers]) =>
    phrase(ui, key, named(seats), ...numbers.map((number) => number.replace("-", "−"))),
  );
  const { table } = currentFrame(ui);
  if (table.length) reasons.push(phrase(ui, "leftOver", chips(ui, table)));
  const items = reasons.map((reason) => h("li", {}, reason));
  return [
    h("p", { class: "winner", role: "status" }, winner),
    dataTable("settlement", say(ui, "settlement"), head, rows),
    h("ul", { class: "account" }, items),
  ];
}

// The rules that differ from the usual ones, if any do.
function houseRulesPanel(ui) {
  const { rules, usual } = ui.deal;
  const changed = Object.keys(rules).filter(
    (rule) => rule !== "players" && rules[rule] !== usual[rule],
  );
  const line = (rule) =>
    h("li", {}, say(ui, "labelled", ruleName(ui, rule), choiceName(ui, rule, rules[rule])));
  return (
    changed.length > 0 &&
    panel(say(ui, "houseRules"), h("ul", { class: "rules" }, changed.map(line)))
  );
}

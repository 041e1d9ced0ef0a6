// Lays out the steps that steps.py wrote. Every string goes into the page as a text node.
const byId = (id) => document.getElementById(id);
const story = JSON.parse(byId("story").textContent);
const [slider, sides] = [byId("step"), byId("side")];
const players = story.names.length;
const lastStep = story.steps.length - 1;
const turns = story.steps[lastStep].turn;

const ALL = "all";
const PLACES = { 2: ["near", "far"], 3: ["near", "right", "left"], 4: ["near", "right", "far", "left"] };
const RANKS = { A: "ace", J: "jack", Q: "queen", K: "king" };
const SUITS = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };

// Small parts

function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  node.append(...children.flat().filter(Boolean));
  return node;
}

function spoken(card) {
  const { name } = story.cards[card];
  const rank = name.slice(0, -1);
  return `${RANKS[rank] ?? rank} of ${SUITS[name.at(-1)]}`;
}

function art(figure, viewBox, classes, label) {
  const namespace = byId("art").namespaceURI;
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(namespace, tag));
  use.setAttribute("href", `#art-${figure}`);
  const attributes = { viewBox, class: classes, role: "img", "aria-label": label };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  svg.append(use);
  return svg;
}

const back = () => art("back", "-50 -70 100 140", "card", "face-down card");
const chip = (card) => art(`${story.cards[card].name}-chip`, "-14.5 -8.5 29 17", "chip", spoken(card));

function face(card, ...marks) {
  const notes = marks.filter(Boolean);
  const label = [spoken(card), ...notes].join(", ");
  return art(story.cards[card].name, "-50 -70 100 140", ["card", ...notes].join(" "), label);
}

function group(classes, label, children) {
  const node = element("div", classes, children);
  node.setAttribute("role", "group");
  node.setAttribute("aria-label", label);
  node.style.setProperty("--count", children.length);
  return node;
}

function signed(number, digits) {
  const size = digits ? Math.abs(number).toFixed(digits) : String(+Math.abs(number).toFixed(2));
  return +size === 0 ? size : (number > 0 ? "+" : "−") + size;
}

// Bots often share a name, so those get their seat's number too.
function nameOf(seat) {
  const name = story.names[seat];
  const isShared = story.names.filter((other) => other === name).length > 1;
  return isShared || !name.trim() ? `#${seat} ${name}` : name;
}

// The table

function moveLine([card, flipped, captured]) {
  const took = captured.length > 0 && element("span", "", element("span", "took", "took "), captured.map(chip));
  return element("p", "move", element("span", "", flipped ? "flipped " : "played ", chip(card)), took);
}

function seatPanel(step, seat, place, sees) {
  const marked = step.pending === null && seat === step.player ? step.action : null;
  const cards = step.hands[seat].map((card) => (sees(seat) ? face(card, card === marked && "chosen") : back()));
  const holding =
    step.player === null
      ? element("p", "hand score", signed(story.settlement[seat].score))
      : group("hand", "Hand", cards);
  const name = element("h2", "", nameOf(seat));
  const points = element("b", "", String(step.points[seat]));
  name.title = nameOf(seat);
  const panel = element(
    "section",
    `seat ${place}${seat === step.player ? " moving" : ""}`,
    element(
      "p",
      "tags",
      seat === story.leader && element("span", "tag", "leader"),
      seat === step.double_red_five && element("span", "tag red", "double red five"),
    ),
    element(
      "div",
      "notes",
      element("div", "plate", name, element("p", "", points, element("span", "unit", " pts"))),
      element("div", "moves", step.last_turns[seat].map(moveLine)),
      group("pile", "Scoring cards taken", step.piles[seat].map(chip)),
    ),
    holding,
  );
  panel.dataset.seat = seat;
  return panel;
}

function middle(step, sees) {
  const labelled = (classes, card, words) => element("figure", classes, card, element("figcaption", "", words));
  const peek = step.peeks.find((card, seat) => card !== null && sees(seat));
  const cards = step.table.map((card) => {
    const isTarget = step.targets.includes(card);
    return face(card, isTarget && "target", isTarget && card === step.action && "chosen");
  });
  const stock = element(
    "div",
    "stock",
    step.stock > 0 && labelled("", back(), `stock ${step.stock}`),
    peek !== undefined && labelled("peek", face(peek), "peek"),
  );
  const pending =
    step.pending !== null &&
    labelled("pending", face(step.pending), step.last_turns[step.player].at(-1)[1] ? "flipped" : "played");
  const size = cards.length > 15 ? "packed" : cards.length > 8 ? "crowded" : "";
  return element("div", "middle", stock, group(`table ${size}`, "Table", cards), pending);
}

// The panel beside it

function valueList(step) {
  const known = step.values.map(([, value]) => value).filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const rows = step.values.map(([card, value]) => {
    const bar = element("span", value === high ? "bar best" : "bar");
    const share = high > low ? (value - low) / (high - low) : 1;
    bar.style.setProperty("--share", value === null ? 0 : 0.06 + 0.94 * share);
    const notes = [card === step.action && "chosen", card === step.pending && "lay down"];
    return element(
      "li",
      card === step.action ? "chosen" : "",
      chip(card),
      element("span", "value", value === null ? "none" : signed(value, 2)),
      bar,
      element("span", "note", notes.filter(Boolean).join(", ")),
    );
  });
  return element("ol", "values", rows);
}

function settlementTable() {
  const columns = { over_base: "Against the base", double_red_five: "Double red five", no_points: "No points", score: "Score" };
  const keys = Object.keys(columns).filter((key) => key === "score" || story.settlement.some((seat) => seat[key]));
  const row = (name, cells) => element("tr", "", element("th", "", name), cells);
  const head = row("Player", keys.map((key) => element("th", "", columns[key])));
  const rows = story.settlement.map((terms, seat) =>
    row(nameOf(seat), keys.map((key) => element("td", "", signed(terms[key])))),
  );
  return element("table", "", element("thead", "", head), element("tbody", "", rows));
}

// Values would give a hand away, and those of a cheat every hand.
function verdict(step, side) {
  if (step.player === null) return ["Settlement", settlementTable()];
  const title = `Values by ${story.agent}`;
  if (side === ALL || (side === step.player && !story.cheats)) return [title, valueList(step)];
  const reason = story.cheats ? "they rest on every hidden card" : "this is another player's move";
  return [title, element("p", "hint", `Hidden from this side: ${reason}.`)];
}

function caption(step) {
  if (step.player === null) return ["The deal is over"];
  const action = chip(step.action);
  let deed = [" plays ", action];
  if (step.action === step.pending) deed = [" lays ", action, " down"];
  else if (step.pending !== null) deed = [" takes ", action, " with ", chip(step.pending)];
  return [`Turn ${step.turn + 1} of ${turns}: `, element("b", "", nameOf(step.player)), ...deed];
}

// Putting it together

function draw() {
  const index = slider.valueAsNumber;
  const step = story.steps[index];
  const side = sides.value === ALL ? ALL : Number(sides.value);
  const sees = (seat) => side === ALL || side === seat;
  const near = side === ALL ? 0 : side;
  const panels = PLACES[players].map((place, offset) => seatPanel(step, (near + offset) % players, place, sees));
  byId("felt").replaceChildren(middle(step, sees), ...panels);
  const [title, body] = verdict(step, side);
  byId("verdict-title").textContent = title;
  byId("verdict-body").replaceChildren(body);
  byId("caption").replaceChildren(...caption(step));
  slider.setAttribute("aria-valuetext", `step ${index + 1} of ${lastStep + 1}`);
  // Unlike `disabled`, this leaves the focus where it is.
  byId("previous").setAttribute("aria-disabled", index === 0);
  byId("next").setAttribute("aria-disabled", index === lastStep);
}

function goTo(index) {
  slider.value = index; // The slider keeps it in range.
  draw();
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const index = slider.valueAsNumber;
  const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: lastStep }[event.key];
  const side = event.key.toLowerCase() === "a" ? ALL : event.key;
  const isSide = [...sides.options].some((option) => option.value === side);
  if (target === undefined && !isSide) return;
  event.preventDefault();
  if (isSide) sides.value = side;
  goTo(target ?? index);
}

sides.append(new Option("all cards open", ALL));
story.names.forEach((name, seat) => sides.append(new Option(`seat ${seat}: ${name}`, seat)));
slider.max = lastStep;
byId("about").textContent = `Game ${story.game}, ${story.rules.replaceAll(",", ", ")} rules`;
byId("last-seat").textContent = players - 1;
byId("felt").dataset.players = players;
slider.addEventListener("input", draw);
sides.addEventListener("change", draw);
byId("previous").addEventListener("click", () => goTo(slider.valueAsNumber - 1));
byId("next").addEventListener("click", () => goTo(slider.valueAsNumber + 1));
document.addEventListener("keydown", onKey);
draw();

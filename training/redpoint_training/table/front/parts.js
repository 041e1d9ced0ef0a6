// Small parts. Every string goes into the page as a text node. `t` is one mounted table.

const SVG = "http://www.w3.org/2000/svg";
const RANK_NAMES = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
const cardName = (card) => RANK_NAMES[card >> 2] + "SHDC"[card & 3];
const isShown = (part) => part !== null && part !== undefined && part !== false;
const nodes = (...parts) => parts.flat(Infinity).filter(isShown);
const classes = (...names) => names.filter(Boolean).join(" ");
const fill = (node, ...parts) => node.replaceChildren(...nodes(parts));

// A child that looks the same stays, or a click that is under way on it would be lost.
function refresh(node, ...parts) {
  const holder = node.cloneNode();
  fill(holder, parts);
  const [old, fresh] = [[...node.childNodes], [...holder.childNodes]];
  fresh.forEach((child, place) => {
    if (!old[place]) node.append(child);
    else if (old[place].isEqualNode(child)) handOver(child, old[place]);
    else old[place].replaceWith(child);
  });
  old.slice(fresh.length).forEach((child) => child.remove());
}

const HANDLERS = new WeakMap(); // Each element's, like {onclick}.

function setHandlers(node, handlers = {}) {
  for (const name in HANDLERS.get(node)) node[name] = null;
  Object.assign(node, handlers);
  HANDLERS.set(node, handlers);
}

// What looks the same may now do something else, so it takes the handlers of its newer twin.
function handOver(fresh, kept) {
  setHandlers(kept, HANDLERS.get(fresh));
  fresh.childNodes.forEach((child, place) => handOver(child, kept.childNodes[place]));
}

function h(tag, attributes, ...children) {
  const node = document.createElement(tag);
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) handlers[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (isShown(value)) node.setAttribute(name, value);
  }
  setHandlers(node, handlers);
  node.append(...nodes(children));
  return node;
}

// A phrase as a list of parts, since a blank may be filled with an element.
function phrase(t, key, ...blanks) {
  const text = WORDS[key][Object.keys(LANGUAGES).indexOf(t.prefs.lang)];
  return text.split(/\{(\d)\}/).map((part, index) => (index % 2 ? blanks[part] : part));
}

const say = (t, key, ...blanks) => phrase(t, key, ...blanks).join("");
const spoken = (t, card) =>
  say(t, "card", say(t, "ranks").split(" ")[card >> 2], say(t, "suits").split(" ")[card & 3]);
const chips = (t, cards) => cards.map((card) => chip(t, card));
const chipPhrase = (t, [key, card]) => phrase(t, key, chip(t, card));
const listed = (t, ...parts) => nodes(parts).join(say(t, "comma"));
const plain = (number) => String(+number.toFixed(2)).replace("-", "−");

function signed(number, digits) {
  const size = digits ? Math.abs(number).toFixed(digits) : plain(Math.abs(number));
  return +size === 0 ? size : (number > 0 ? "+" : "−") + size;
}

function art(figure, viewBox, kind, label) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(SVG, tag));
  use.setAttribute("href", `#art-${figure}`);
  const naming = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  for (const [name, value] of Object.entries({ viewBox, class: kind, ...naming }))
    svg.setAttribute(name, value);
  svg.append(use);
  return svg;
}

const CARD_BOX = "-50 -70 100 140";
const back = () => art("back", CARD_BOX, "card");
const chip = (t, card) =>
  art(`${cardName(card)}-chip`, "-14.5 -8.5 29 17", "chip", spoken(t, card));

function face(t, card, label) {
  const lostItsPoints = !t.deal.worth[card] && t.root.getElementById(`art-${cardName(card)}-plain`);
  return art(cardName(card) + (lostItsPoints ? "-plain" : ""), CARD_BOX, "card", label);
}

function called(t, seat, deal = t.deal) {
  const [name, nickname] = deal.labels[seat];
  return seat === deal.person ? say(t, "you") : nickname ? say(t, nickname) : name;
}

// In `full`, a nickname is followed by the name that it stands for.
function who(t, seat, full = false, deal = t.deal) {
  const [name, nickname] = deal.labels[seat];
  return h(
    "span",
    { class: "who", title: deal.names[seat] },
    h("span", { class: `badge seat${seat}` }),
    h("bdi", {}, called(t, seat, deal)),
    full && nickname && seat !== deal.person && h("small", {}, name),
  );
}

// `key` lets the focus find the same control again after a redraw.
function button(key, label, onclick, attributes = {}) {
  return h("button", { type: "button", "data-key": key, onclick, ...attributes }, label);
}

function select(key, label, choices, current, onchange) {
  const options = choices.map(([value, words]) =>
    h("option", { selected: value === current && "" }, words),
  );
  const changed = (event) => onchange(choices[event.target.selectedIndex][0]);
  return h(
    "label",
    {},
    h("span", {}, label),
    h("select", { "data-key": key, onchange: changed }, options),
  );
}

function grid(kind, caption, head, rows) {
  const line = ([name, ...cells]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      cells.map((c) => (c?.tagName === "TD" ? c : h("td", {}, c))),
    );
  const heading =
    head &&
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        head.map((name) => h("th", { scope: "col" }, name)),
      ),
    );
  return h(
    "table",
    { class: kind, "aria-label": caption },
    heading,
    h("tbody", {}, rows.map(line)),
  );
}

// A button that is named by its key. The second half of a double click does nothing.
const action = (t, key, onclick, attributes = {}) =>
  button(key, say(t, key), (event) => event.detail < 2 && onclick(), attributes);

const ruleName = (t, rule) => say(t, rule === "peek" ? "peekRule" : rule);

function choiceName(t, setting, value) {
  const key = [`${setting}=${value}`, String(value)].find((each) => each in WORDS);
  return key ? say(t, key) : String(value);
}

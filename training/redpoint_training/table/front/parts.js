// Small parts. Every string goes into the page as a text node. `t` is one mounted table.

const SVG = "http://www.w3.org/2000/svg";
const RANK_NAMES = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
const cardName = (card) => RANK_NAMES[card >> 2] + "SHDC"[card & 3];
const isShown = (part) => part !== null && part !== undefined && part !== false;
const nodes = (...parts) => parts.flat(Infinity).filter(isShown);
const classes = (...names) => names.filter(Boolean).join(" ");
const fill = (node, ...parts) => node.replaceChildren(...nodes(parts));

// What is unchanged is left alone: a click that is under way would be lost, or words read out again.
function refresh(node, ...parts) {
  const fresh = node.cloneNode();
  fill(fresh, parts);
  if (!fresh.isEqualNode(node)) fill(node, [...fresh.childNodes]);
}

function h(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (isShown(value)) node.setAttribute(name, value);
  }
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

const badge = (t, seat) =>
  h("span", { class: `badge seat${seat}`, role: "img", "aria-label": say(t, "seat", seat) }, seat);

// Names may be alike, or cut short, so the seat's number always goes with one.
function who(t, seat) {
  const label = seat === t.deal.person ? say(t, "you") : t.deal.labels[seat];
  return h(
    "span",
    { class: "who", title: t.deal.names[seat] },
    badge(t, seat),
    h("bdi", {}, label),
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

const ruleName = (t, rule) => say(t, rule === "peek" ? "peekRule" : rule);

function choiceName(t, setting, value) {
  const key = [`${setting}=${value}`, String(value)].find((each) => each in WORDS);
  return key ? say(t, key) : String(value);
}

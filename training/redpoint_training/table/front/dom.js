// Building the page's elements. Every string goes in as a text node, and never as HTML.
//
// A "part" is an element, a string, or a list of parts. Null, undefined and false are left out, so
// `condition && part` shows a part only when the condition holds.

const isPresent = (part) => part !== null && part !== undefined && part !== false;
const flatParts = (...parts) => parts.flat(Infinity).filter(isPresent);
const classes = (...names) => names.filter(Boolean).join(" ");
const setChildren = (node, ...parts) => node.replaceChildren(...flatParts(parts));

// Give an element these children. One that looks the same as before stays, or a click that is under
// way on it would be lost.
function updateChildren(node, ...parts) {
  const holder = node.cloneNode();
  setChildren(holder, parts);
  const old = [...node.childNodes];
  const fresh = [...holder.childNodes];
  fresh.forEach((child, place) => {
    if (!old[place]) node.append(child);
    else if (old[place].isEqualNode(child)) copyHandlers(child, old[place]);
    else old[place].replaceWith(child);
  });
  old.slice(fresh.length).forEach((child) => child.remove());
}

const HANDLERS = new WeakMap(); // Each element's event handlers, such as {onclick}.

function setHandlers(node, handlers = {}) {
  for (const name in HANDLERS.get(node)) node[name] = null;
  Object.assign(node, handlers);
  HANDLERS.set(node, handlers);
}

// Give a kept element, and all within it, the handlers of its newer twin. What looks the same may
// now do something else.
function copyHandlers(fresh, kept) {
  setHandlers(kept, HANDLERS.get(fresh));
  fresh.childNodes.forEach((child, place) => copyHandlers(child, kept.childNodes[place]));
}

// Make an element. An attribute that begins with "on" is an event handler, and one that begins with
// "--" a CSS variable. One that is not present is left out, so `condition && ""` sets a flag.
function h(tag, attributes, ...children) {
  const node = document.createElement(tag);
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) handlers[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (isPresent(value)) node.setAttribute(name, value);
  }
  setHandlers(node, handlers);
  node.append(...flatParts(children));
  return node;
}

// Make a button. `key` lets the focus find the same control again after a redraw.
function button(key, label, onclick, attributes = {}) {
  return h("button", { type: "button", "data-key": key, onclick, ...attributes }, label);
}

// A labelled list to choose from. Each choice is a pair of a value and its words.
function dropDown(key, label, choices, current, onchange) {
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

// An HTML table. Each row begins with its own heading, and `head` may be null.
function dataTable(kind, caption, head, rows) {
  const asCell = (cell) => (cell?.tagName === "TD" ? cell : h("td", {}, cell));
  const line = ([name, ...cells]) =>
    h("tr", {}, h("th", { scope: "row" }, name), cells.map(asCell));
  const columnHeading = (name) => h("th", { scope: "col" }, name);
  const heading = head && h("thead", {}, h("tr", {}, head.map(columnHeading)));
  const body = h("tbody", {}, rows.map(line));
  return h("table", { class: kind, "aria-label": caption }, heading, body);
}

const isFirstClick = (event) => event.detail < 2;

// A button whose label is the phrase with this key. The second half of a double click does nothing.
const actionButton = (ui, key, onclick, attributes = {}) =>
  button(key, say(ui, key), (event) => isFirstClick(event) && onclick(), attributes);

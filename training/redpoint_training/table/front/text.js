// Words and numbers, in the language that is chosen.

// A phrase of words.toml as a list of parts, since a blank may be filled with an element.
function phrase(ui, key, ...blanks) {
  const text = WORDS[key][Object.keys(LANGUAGES).indexOf(ui.prefs.lang)];
  const pieces = text.split(/\{(\d)\}/); // Text, a blank's number, text, and so on.
  return pieces.map((piece, index) => (index % 2 ? blanks[piece] : piece));
}

// A phrase of words.toml as a string.
const say = (ui, key, ...blanks) => phrase(ui, key, ...blanks).join("");

const commaList = (ui, ...parts) => flatParts(parts).join(say(ui, "comma"));

// A number with at most two decimals, and a true minus sign.
const rounded = (number) => String(+number.toFixed(2)).replace("-", "−");

// A number with its sign, unless it rounds to 0. `digits` may fix how many decimals it has.
function signed(number, digits) {
  const size = digits ? Math.abs(number).toFixed(digits) : rounded(Math.abs(number));
  const sign = number > 0 ? "+" : "−";
  return Number(size) === 0 ? size : sign + size;
}

// What a seat is called: "You", a nickname, or else its short name.
function seatName(ui, seat, deal = ui.deal) {
  const [name, nickname] = deal.labels[seat];
  const ownName = nickname ? say(ui, nickname) : name;
  return seat === deal.person ? say(ui, "you") : ownName;
}

// A seat's colour and name. In `full`, a nickname is followed by the name that it stands for.
function seatTag(ui, seat, full = false, deal = ui.deal) {
  const [name, nickname] = deal.labels[seat];
  return h(
    "span",
    { class: "who", title: deal.names[seat] },
    h("span", { class: `badge seat${seat}` }),
    h("bdi", {}, seatName(ui, seat, deal)),
    full && nickname && seat !== deal.person && h("small", {}, name),
  );
}

// A house rule's name. The key "peek" is taken by the bottom card's caption.
const ruleName = (ui, rule) => say(ui, rule === "peek" ? "peekRule" : rule);

// The words for one value of a rule or a setting, or else the value itself.
function choiceName(ui, setting, value) {
  const key = [`${setting}=${value}`, String(value)].find((each) => each in WORDS);
  return key ? say(ui, key) : String(value);
}

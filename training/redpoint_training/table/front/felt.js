// Drawing the felt: the seats and the cards, as one frame of the deal has them.

const CROWDED = 8; // With more cards than this on the table, each is drawn smaller.

const currentFrame = (ui) => ui.deal.frames[ui.step];
const isLastFrame = (ui) => ui.step === ui.deal.frames.length - 1;
const maySeeHand = (ui, seat) => ui.side === null || ui.side === seat;

// A full-size card in its place. `marks` are its CSS classes. A `control` makes it a button, and
// has its `label`, its `note`, whether it is the `best`, its `onclick` and any other attributes.
function cardSlot(ui, card, marks, control) {
  const kind = { class: classes("slot", ...marks), "data-card": cardName(card) };
  if (!control) {
    const notes = marks
      .filter((mark) => mark === "fresh" || mark === "chosen")
      .map((mark) => say(ui, mark));
    return h("span", kind, cardFace(ui, card, commaList(ui, spokenName(ui, card), notes)));
  }
  const { label, note, best, onclick, ...listeners } = control;
  const content = [
    cardFace(ui, card),
    note && h("span", { class: classes("note", best && "best") }, note),
  ];
  return button(`card ${card}`, content, onclick, { ...kind, "aria-label": label, ...listeners });
}

// A seat's name, points and tags.
function namePlate(ui, seat) {
  const frame = currentFrame(ui);
  const total = ui.mode.total?.(ui, seat);
  return h(
    "div",
    { class: "plate" },
    h("h2", {}, seatTag(ui, seat, true)),
    h("span", { class: "points" }, h("b", {}, frame.points[seat]), ` ${say(ui, "pts")}`),
    isPresent(total) && h("span", { class: "total" }, say(ui, "total", signed(total))),
    seat === ui.deal.leader && h("span", { class: "tag" }, say(ui, "leader")),
    seat === frame.five && h("span", { class: "tag red" }, say(ui, "five")),
  );
}

// A seat's hand. If it is open, the near seat's cards are full size, and another's are chips.
function handOf(ui, seat, isNear, controls) {
  const frame = currentFrame(ui);
  const hand = frame.hands[seat];
  const isOpen = maySeeHand(ui, seat) && !hand.includes(null);
  const mustChoose = controls.size > 0 && !frame.move?.waits;
  const chosenMark = (card) => card === frame.chosen && "chosen";
  const barredMark = (card) => mustChoose && !controls.has(card) && "barred";
  const fullSize = (card) =>
    cardSlot(ui, card, [chosenMark(card), barredMark(card)], controls.get(card));
  const asChip = (card) =>
    h("span", { "data-card": cardName(card), class: classes(chosenMark(card)) }, chip(ui, card));
  const faceUp = isNear ? fullSize : asChip;
  const cards = isOpen ? hand.map(faceUp) : hand.map(cardBack);
  const label = isOpen ? say(ui, "hand") : say(ui, "faceDown", hand.length);
  const kind = classes("hand", !isOpen && "closed");
  return h("div", { class: kind, role: "group", "aria-label": label }, cards);
}

// All that belongs to a seat. The near seat is the one at the bottom, whose side is shown.
function seatPanel(ui, seat, isNear, controls) {
  const frame = currentFrame(ui);
  const kind = classes("seat", isNear && "near", seat === frame.player && "moving");
  const pile = chips(ui, frame.piles[seat]);
  return h(
    "section",
    { class: kind, "data-seat": seat },
    namePlate(ui, seat),
    h("div", { class: "pile", role: "group", "aria-label": say(ui, "pile") }, pile),
    frame.hands[seat].length > 0 && handOf(ui, seat, isNear, controls),
  );
}

// The stock, the cards on the table and any that waits for a target; or at the end, the settlement.
function tableCentre(ui, controls) {
  const { move, table, stock, peek, chosen, player } = currentFrame(ui);
  if (player === null) return h("div", { class: "middle" }, settlementParts(ui));
  const figure = (kind, card, words) =>
    h("figure", { class: kind }, card, h("figcaption", {}, words));
  const onTable = (card) =>
    cardSlot(
      ui,
      card,
      [card === move?.card && "fresh", card === chosen && "chosen", controls.has(card) && "lit"],
      controls.get(card),
    );
  return h(
    "div",
    { class: "middle" },
    h(
      "div",
      { class: "reserve" },
      figure(classes("stock", !stock && "empty"), cardBack(), say(ui, "stock", stock)),
      peek &&
        maySeeHand(ui, peek.seat) &&
        figure("peek", cardFace(ui, peek.card, spokenName(ui, peek.card)), say(ui, "peek")),
    ),
    h(
      "div",
      {
        class: classes("table", table.length > CROWDED && "crowded"),
        "--count": Math.max(table.length, 1),
        role: "group",
        "aria-label": say(ui, "table"),
      },
      table.map(onTable),
    ),
    move?.waits &&
      figure("pending", cardSlot(ui, move.card, []), say(ui, move.flipped ? "flipped" : "played")),
  );
}

// Draw the whole felt. Play passes counterclockwise, so the next seat is on the right.
function drawFelt(ui) {
  const { players } = ui.deal.rules;
  const near = ui.side ?? 0;
  const controls = ui.mode.controls?.(ui) ?? new Map();
  const others = Array.from(
    { length: players - 1 },
    (_, place) => (near + players - 1 - place) % players,
  );
  ui.el.felt.classList.toggle("ended", currentFrame(ui).player === null);
  updateChildren(
    ui.el.others,
    others.map((seat) => seatPanel(ui, seat, false, new Map())),
  );
  updateChildren(ui.el.centre, tableCentre(ui, controls));
  updateChildren(ui.el.own, seatPanel(ui, near, true, controls));
}

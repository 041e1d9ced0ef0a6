// Draws a frame of a deal, and moves the cards from one frame to the next.

const PACES = { slow: 900, normal: 480, fast: 200, instant: 0 }; // Milliseconds for a card's flight.
const pace = (t) => PACES[t.prefs.speed];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const frameOf = (t) => t.deal.frames[t.step];
const isLast = (t) => t.step === t.deal.frames.length - 1;
const sees = (t, seat) => t.side === null || t.side === seat;

// `control` makes a card a button: {label, note, best, onclick} and other listeners.
function slot(t, card, marks, control) {
  const kind = { class: classes("slot", ...marks), "data-card": cardName(card) };
  if (!control) {
    const notes = marks
      .filter((mark) => mark === "fresh" || mark === "chosen")
      .map((mark) => say(t, mark));
    return h("span", kind, face(t, card, listed(t, spoken(t, card), notes)));
  }
  const { label, note, best, onclick, ...listeners } = control;
  const content = [
    face(t, card),
    note && h("span", { class: classes("note", best && "best") }, note),
  ];
  return button(`card ${card}`, content, onclick, { ...kind, "aria-label": label, ...listeners });
}

function seatPanel(t, seat, isNear, controls) {
  const frame = frameOf(t);
  const hand = frame.hands[seat];
  const isOpen = sees(t, seat) && !hand.includes(null);
  const mustChoose = controls.size > 0 && !frame.move?.waits;
  const held = (card) =>
    slot(
      t,
      card,
      [card === frame.chosen && "chosen", mustChoose && !controls.has(card) && "barred"],
      controls.get(card),
    );
  const cards = !isOpen
    ? hand.map(back)
    : isNear
      ? hand.map(held)
      : hand.map((card) =>
          h(
            "span",
            { "data-card": cardName(card), class: classes(card === frame.chosen && "chosen") },
            chip(t, card),
          ),
        );
  const total = t.mode.total?.(t, seat);
  return h(
    "section",
    {
      class: classes("seat", isNear && "near", seat === frame.player && "moving"),
      "data-seat": seat,
    },
    h(
      "div",
      { class: "plate" },
      h("h2", {}, who(t, seat, true)),
      h("span", { class: "points" }, h("b", {}, frame.points[seat]), ` ${say(t, "pts")}`),
      isShown(total) && h("span", { class: "total" }, say(t, "total", signed(total))),
      seat === t.deal.leader && h("span", { class: "tag" }, say(t, "leader")),
      seat === frame.five && h("span", { class: "tag red" }, say(t, "five")),
    ),
    h(
      "div",
      { class: "pile", role: "group", "aria-label": say(t, "pile") },
      chips(t, frame.piles[seat]),
    ),
    hand.length > 0 &&
      h(
        "div",
        {
          class: classes("hand", !isOpen && "closed"),
          role: "group",
          "aria-label": isOpen ? say(t, "hand") : say(t, "faceDown", hand.length),
        },
        cards,
      ),
  );
}

function middle(t, controls) {
  const { move, table, stock, peek, chosen, player } = frameOf(t);
  if (player === null) return h("div", { class: "middle" }, settlement(t));
  const figure = (kind, card, words) =>
    h("figure", { class: kind }, card, h("figcaption", {}, words));
  const onTable = (card) =>
    slot(
      t,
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
      figure(classes("stock", !stock && "empty"), back(), say(t, "stock", stock)),
      peek &&
        sees(t, peek.seat) &&
        figure("peek", face(t, peek.card, spoken(t, peek.card)), say(t, "peek")),
    ),
    h(
      "div",
      {
        class: classes("table", table.length > 8 && "crowded"),
        "--count": Math.max(table.length, 1),
        role: "group",
        "aria-label": say(t, "table"),
      },
      table.map(onTable),
    ),
    move?.waits &&
      figure("pending", slot(t, move.card, []), say(t, move.flipped ? "flipped" : "played")),
  );
}

// Play passes counterclockwise, so the next seat is on the right.
function drawFelt(t) {
  const { players } = t.deal.rules;
  const near = t.side ?? 0;
  const controls = t.mode.controls?.(t) ?? new Map();
  const others = Array.from(
    { length: players - 1 },
    (_, place) => (near + players - 1 - place) % players,
  );
  t.el.felt.classList.toggle("ended", frameOf(t).player === null);
  refresh(
    t.el.others,
    others.map((seat) => seatPanel(t, seat, false, new Map())),
  );
  refresh(t.el.centre, middle(t, controls));
  refresh(t.el.own, seatPanel(t, near, true, controls));
}

function shift(from, to) {
  const [x, y] = [
    (from.left + from.right - to.left - to.right) / 2,
    (from.top + from.bottom - to.top - to.bottom) / 2,
  ];
  return `translate(${x}px, ${y}px)`;
}

// A card that flies over the table from one box to another, and stays there until it is removed.
async function fly(t, ghost, from, to, size = 1) {
  const felt = t.el.felt.getBoundingClientRect();
  t.el.felt.append(ghost);
  ghost.classList.add("ghost");
  ghost.style.left = `${(to.left + to.right) / 2 - felt.left + t.el.felt.scrollLeft}px`;
  ghost.style.top = `${(to.top + to.bottom) / 2 - felt.top + t.el.felt.scrollTop}px`;
  const path = { transform: [shift(from, to), `scale(${size})`] };
  ghost.animate(path, { duration: pace(t), easing: "ease-in-out", fill: "forwards" });
  await pause(pace(t));
}

// Go on to the next frame. Whoever changes `t.motion` in the meantime has taken over.
async function animateStep(t) {
  const [motion, move] = [t.motion, t.deal.frames[t.step + 1].move];
  const find = (selector) => t.el.felt.querySelector(selector);
  const cardAt = (card) => find(`[data-card="${cardName(card)}"]`);
  const box = (node) => node.getBoundingClientRect();
  const arrive = () => motion === t.motion && (t.step++, draw(t), true);
  if (!pace(t) || matchMedia("(prefers-reduced-motion: reduce)").matches)
    return arrive() && pause(pace(t) * 2);
  const source =
    cardAt(move.card) ?? find(move.flipped ? ".stock .card" : `[data-seat="${move.seat}"] .hand`);
  const [from, ghosts] = [box(source), [move.card, ...move.captured].map((card) => face(t, card))];
  if (move.captured.length) {
    const places = move.captured.map((card) => box(cardAt(card)));
    const beside = new DOMRect(
      places[0].x + 12,
      places[0].y + 12,
      places[0].width,
      places[0].height,
    );
    cardAt(move.card)?.classList.add("away");
    move.captured.forEach((card) => cardAt(card).classList.add("lit"));
    await fly(t, ghosts[0], from, beside);
    await pause(pace(t) * 0.7);
    if (motion === t.motion) {
      move.captured.forEach((card) => cardAt(card).classList.add("away"));
      const pile = box(find(`[data-seat="${move.seat}"] .plate`));
      await Promise.all(
        ghosts.map((ghost, index) => fly(t, ghost, index ? places[index - 1] : beside, pile, 0.3)),
      );
      arrive();
    }
  } else if (arrive()) {
    const landed = cardAt(move.card);
    landed.classList.add("away");
    await fly(t, ghosts[0], from, box(landed));
    landed.classList.remove("away");
  }
  ghosts.forEach((ghost) => ghost.remove());
  await pause(pace(t) * 0.6);
}

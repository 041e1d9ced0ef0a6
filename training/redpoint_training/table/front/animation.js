// Moving the cards from one frame of a deal to the next.

// Milliseconds for a card's flight, at each speed.
const FLIGHT_TIMES = { slow: 900, normal: 480, fast: 200, instant: 0 };

// Pauses, as multiples of that time.
const REST_ON_TARGET = 0.7;
const REST_AFTER_MOVE = 0.6;
const REST_WITHOUT_FLIGHT = 2;

const LANDING_OFFSET = 12; // Pixels by which a card misses its target, so that both can be seen.
const SIZE_AT_PILE = 0.3; // Captured cards shrink to this as they fly.

const flightTime = (ui) => FLIGHT_TIMES[ui.prefs.speed];

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The CSS that moves something from the centre of the box `to` back to that of `from`.
function translation(from, to) {
  const x = (from.left + from.right - to.left - to.right) / 2;
  const y = (from.top + from.bottom - to.top - to.bottom) / 2;
  return `translate(${x}px, ${y}px)`;
}

// Fly a card over the felt from one box to another, where it stays until the caller removes it.
async function fly(ui, flyingCard, from, to, size = 1) {
  const felt = ui.el.felt.getBoundingClientRect();
  ui.el.felt.append(flyingCard);
  flyingCard.classList.add("ghost");
  flyingCard.style.left = `${(to.left + to.right) / 2 - felt.left + ui.el.felt.scrollLeft}px`;
  flyingCard.style.top = `${(to.top + to.bottom) / 2 - felt.top + ui.el.felt.scrollTop}px`;
  const path = { transform: [translation(from, to), `scale(${size})`] };
  flyingCard.animate(path, { duration: flightTime(ui), easing: "ease-in-out", fill: "forwards" });
  await pause(flightTime(ui));
}

// Go on to the next frame, with its move's flight. Whoever changes `ui.motion` in the meantime has
// taken over.
async function animateStep(ui) {
  const { motion } = ui;
  const { move } = ui.deal.frames[ui.step + 1];
  const find = (selector) => ui.el.felt.querySelector(selector);
  const cardAt = (card) => find(`[data-card="${cardName(card)}"]`);
  const box = (node) => node.getBoundingClientRect();
  // Show the next frame, unless something has taken over, and say whether it was shown.
  const arrive = () => motion === ui.motion && (ui.step++, draw(ui), true);
  if (!flightTime(ui) || matchMedia("(prefers-reduced-motion: reduce)").matches)
    return arrive() && pause(flightTime(ui) * REST_WITHOUT_FLIGHT);
  const source =
    cardAt(move.card) ?? find(move.flipped ? ".stock .card" : `[data-seat="${move.seat}"] .hand`);
  const from = box(source);
  const flyingCards = [move.card, ...move.captured].map((card) => cardFace(ui, card));
  if (move.captured.length) {
    // The card lands on its target, and then they all fly to the seat.
    const places = move.captured.map((card) => box(cardAt(card)));
    const { x, y, width, height } = places[0];
    const beside = new DOMRect(x + LANDING_OFFSET, y + LANDING_OFFSET, width, height);
    cardAt(move.card)?.classList.add("away");
    move.captured.forEach((card) => cardAt(card).classList.add("lit"));
    await fly(ui, flyingCards[0], from, beside);
    await pause(flightTime(ui) * REST_ON_TARGET);
    if (motion === ui.motion) {
      move.captured.forEach((card) => cardAt(card).classList.add("away"));
      const pile = box(find(`[data-seat="${move.seat}"] .plate`));
      const starts = [beside, ...places];
      const flyToPile = (card, index) => fly(ui, card, starts[index], pile, SIZE_AT_PILE);
      await Promise.all(flyingCards.map(flyToPile));
      arrive();
    }
  } else if (arrive()) {
    // The next frame has made the card's place. It stays hidden there until the flight ends.
    const landed = cardAt(move.card);
    landed.classList.add("away");
    await fly(ui, flyingCards[0], from, box(landed));
    landed.classList.remove("away");
  }
  flyingCards.forEach((flyingCard) => flyingCard.remove());
  await pause(flightTime(ui) * REST_AFTER_MOVE);
}

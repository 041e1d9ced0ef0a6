// Cards: their numbers, their names and their pictures.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const RANK_NAMES = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
const SUIT_LETTERS = "SHDC";
const CARD_BOX = "-50 -70 100 140"; // The view boxes of the figures in ART.
const CHIP_BOX = "-14.5 -8.5 29 17";

// A card is a number from 0 to 51: four times its rank's index, plus its suit's.
const rankOf = (card) => card >> 2;
const suitOf = (card) => card & 3;

// From a card to a name such as "10H", and back.
const cardName = (card) => RANK_NAMES[rankOf(card)] + SUIT_LETTERS[suitOf(card)];
const cardNamed = (name) =>
  RANK_NAMES.indexOf(name.slice(0, -1)) * 4 + SUIT_LETTERS.indexOf(name.at(-1));

// A card's name for a screen reader: "ace of hearts".
function spokenName(ui, card) {
  const rank = say(ui, "ranks").split(" ")[rankOf(card)];
  const suit = say(ui, "suits").split(" ")[suitOf(card)];
  return say(ui, "card", rank, suit);
}

// Show one of the figures in ART. Without a label, a screen reader passes over it.
function svgFigure(figure, viewBox, kind, label) {
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  const use = document.createElementNS(SVG_NAMESPACE, "use");
  use.setAttribute("href", `#art-${figure}`);
  const naming = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  for (const [name, value] of Object.entries({ viewBox, class: kind, ...naming }))
    svg.setAttribute(name, value);
  svg.append(use);
  return svg;
}

const cardBack = () => svgFigure("back", CARD_BOX, "card");

// A card at full size. A black ace that is worth nothing under these rules has a face without
// points.
function cardFace(ui, card, label) {
  const lostItsPoints =
    !ui.deal.worth[card] && ui.root.getElementById(`art-${cardName(card)}-plain`);
  return svgFigure(cardName(card) + (lostItsPoints ? "-plain" : ""), CARD_BOX, "card", label);
}

// A card that is small enough to stand in a line of text.
const chip = (ui, card) =>
  svgFigure(`${cardName(card)}-chip`, CHIP_BOX, "chip", spokenName(ui, card));
const chips = (ui, cards) => cards.map((card) => chip(ui, card));

// A phrase whose one blank is a card, such as "taking 5♥".
const chipPhrase = (ui, [key, card]) => phrase(ui, key, chip(ui, card));

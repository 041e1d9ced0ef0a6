// The mode in which a finished game is stepped through, a frame at a time.

// The numbers of the frames in which somebody has a choice to make.
const choiceSteps = (replay) => replay.frames.flatMap((frame, step) => (frame.asks ? [step] : []));

// Start on a game. `place` may give the `step` or the `choice` to start at, the `side`, and whether
// it `runs` by itself.
function showReplay(ui, replay, place = {}) {
  const seat = parseInt(place.side);
  // A game with fewer players may lack the seat, and still keeps its hands closed.
  const side = seat >= 0 ? Math.min(seat, replay.names.length - 1) : null;
  Object.assign(ui, { deal: replay, mode: replaying, side, isMoving: false });
  goToStep(ui, choiceSteps(replay)[place.choice] ?? (parseInt(place.step) || 0));
  if (place.runs) autoplay(ui);
}

// Ask the backend for a game and show it. The result is whether there was one.
async function openReplay(ui, message, place) {
  warn(ui, "thinking");
  const { replay, error, notice } = await ask(ui, message);
  if (!error) warn(ui, notice, replay?.games.length);
  if (!replay) return false;
  showReplay(ui, replay, place);
  if (ui.usesKeys && ui.root.activeElement) ui.el.slider.focus();
  return true;
}

function leaveReplay(ui) {
  warn(ui, null);
  showState(ui, ui.state);
}

// Jump to a frame, and stop any cards that are flying.
function goToStep(ui, step) {
  ui.motion++;
  ui.isMoving = false;
  ui.step = Math.max(0, Math.min(step, ui.deal.frames.length - 1));
  reportPlace(ui);
  draw(ui);
}

// Play on to the end, or from the start if this is the end.
async function autoplay(ui) {
  goToStep(ui, isLastFrame(ui) ? 0 : ui.step);
  const { motion } = ui;
  ui.isMoving = true;
  draw(ui);
  while (motion === ui.motion && !isLastFrame(ui)) await animateStep(ui);
  if (motion === ui.motion) goToStep(ui, ui.step);
}

// Show the game as one seat saw it, or with null, with all cards open.
function viewFrom(ui, side) {
  ui.side = side;
  goToStep(ui, ui.step);
}

// Whether a frame's values may be seen from this side. They give the mover's hand away, and a
// cheat's give every hand away.
const showsValues = (ui, frame) =>
  frame.values && (ui.side === null || (ui.side === frame.player && !ui.deal.adviser.cheats));
const differsFromAdviser = (ui, frame) => Boolean(frame?.differs && showsValues(ui, frame));
const differsMark = (ui) => h("span", { class: "differs" }, say(ui, "differs"));

// Mark a move that came with the game's starting position.
const originMark = (ui, { origin }) => origin && h("span", { class: "origin" }, say(ui, origin));

// The panels beside the felt: the values of the next choice, the house rules and the moves.
function replayPanels(ui) {
  const frame = currentFrame(ui);
  let body = footnote(say(ui, ui.deal.adviser.cheats ? "hiddenCheat" : "hiddenOther"));
  if (!frame.values) body = footnote(say(ui, "notRated"));
  if (showsValues(ui, frame)) body = valueList(ui, frame.values, frame.chosen);
  const title = [
    phrase(ui, "toChoose", seatTag(ui, frame.player ?? 0)),
    differsFromAdviser(ui, frame) && differsMark(ui),
  ];
  const nextChoice = frame.asks ? panel(title, body) : panel(say(ui, "noChoice"));
  return [
    frame.player !== null && nextChoice,
    houseRulesPanel(ui),
    moveList(ui, (step) => [
      differsFromAdviser(ui, ui.deal.frames[step - 1]) && differsMark(ui),
      originMark(ui, ui.deal.frames[step]),
    ]),
  ];
}

const isOwnDeal = (ui) => "person" in ui.deal;

// The controls under the felt: the side, which game, and saving one that was watched.
function replayActions(ui) {
  const sideName = (seat) => say(ui, "labelled", say(ui, "seat", seat), seatName(ui, seat));
  const seatSides = ui.deal.labels.map((_, seat) => [seat, sideName(seat)]);
  const sides = [[null, say(ui, "allOpen")], ...seatSides];
  const games = (ui.deal.games ?? []).map((game) => [game, game]);
  const { shelf, number, watched } = ui.deal;
  const turnToGame = (game) => openReplay(ui, { do: "replay", shelf, game }, { side: ui.side });
  const which = say(ui, isOwnDeal(ui) ? "whichDeal" : "whichGame");
  return [
    dropDown("side", say(ui, "side"), sides, ui.side, (side) => viewFrom(ui, side)),
    games.length > 1 && dropDown("game", which, games, number, turnToGame),
    Boolean(watched) &&
      actionButton(ui, "save", () => download(ui, "redpoint-watched.jsonl", shelf)),
  ];
}

// Draw the slider and its buttons, with a tick where a choice differs from the adviser's. The
// slider itself is never replaced, or a drag would end.
function drawSteps(ui) {
  const { slider, before, after, ticks } = ui.el;
  const last = ui.deal.frames.length - 1;
  const stepButton = (key, sign, by) =>
    button(key, sign, () => goToStep(ui, ui.step + by), {
      "aria-label": say(ui, key),
      "aria-disabled": String(!ui.deal.frames[ui.step + by]),
    });
  const playOrPause = button(
    "run",
    ui.isMoving ? "❚❚" : "▶",
    () => (ui.isMoving ? goToStep(ui, ui.step) : autoplay(ui)),
    { "aria-label": say(ui, ui.isMoving ? "pause" : "run") },
  );
  Object.assign(slider, {
    max: last,
    value: ui.step,
    ariaLabel: say(ui, "steps"),
    ariaValueText: say(ui, "step", ui.step + 1, last + 1),
  });
  updateChildren(before, playOrPause, stepButton("previous", "‹", -1));
  updateChildren(after, stepButton("onward", "›", 1));
  const tick = (frame, step) => differsFromAdviser(ui, frame) && h("i", { "--share": step / last });
  setChildren(ticks, ui.deal.frames.map(tick));
}

// Act on a key, and say whether it is one of this mode's.
function replayKey(ui, key) {
  const step = { ArrowLeft: ui.step - 1, ArrowRight: ui.step + 1, Home: 0, End: Infinity }[key];
  if (step !== undefined) goToStep(ui, step);
  else if (key.toLowerCase() === "a") viewFrom(ui, null);
  else if (/^\d$/.test(key) && key < ui.deal.rules.players) viewFrom(ui, Number(key));
  else return false;
  return true;
}

// The mode itself. table.js says what a mode has.
const replaying = {
  about: (ui) => say(ui, isOwnDeal(ui) ? "deal" : "game", ui.deal.number),
  caption: (ui) =>
    h("p", {}, moveInWords(ui, currentFrame(ui).move), originMark(ui, currentFrame(ui))),
  actions: replayActions,
  panels: replayPanels,
  onKey: replayKey,
};

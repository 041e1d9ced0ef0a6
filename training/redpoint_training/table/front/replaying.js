// Stepping through a finished game.

const choiceSteps = (story) => story.frames.flatMap((frame, step) => (frame.asks ? [step] : []));

// `place` may give the `step` or the `choice` to start at, the `side`, and whether it `runs`.
function showStory(t, story, place = {}) {
  const seat = parseInt(place.side);
  // A game with fewer players may lack the seat, and still keeps its hands closed.
  const side = seat >= 0 ? Math.min(seat, story.names.length - 1) : null;
  Object.assign(t, { deal: story, mode: replaying, side, isMoving: false });
  goTo(t, choiceSteps(story)[place.choice] ?? (parseInt(place.step) || 0));
  if (place.runs) run(t);
}

async function openStory(t, message, place) {
  warn(t, "thinking");
  const { story, error, notice } = await ask(t, message);
  if (!error) warn(t, notice, story?.games.length);
  if (!story) return false;
  showStory(t, story, place);
  if (t.usesKeys && t.root.activeElement) t.el.slider.focus();
  return true;
}

function leaveStory(t) {
  warn(t, null);
  adopt(t, t.state);
}

function goTo(t, step) {
  t.motion++;
  t.isMoving = false;
  t.step = Math.max(0, Math.min(step, t.deal.frames.length - 1));
  remember(t);
  draw(t);
}

async function run(t) {
  goTo(t, isLast(t) ? 0 : t.step);
  const { motion } = t;
  t.isMoving = true;
  draw(t);
  while (motion === t.motion && !isLast(t)) await animateStep(t);
  if (motion === t.motion) goTo(t, t.step);
}

function turnTo(t, side) {
  t.side = side;
  goTo(t, t.step);
}

// Values would give a hand away, and those of a cheat every hand.
const showsValues = (t, frame) =>
  frame.values && (t.side === null || (t.side === frame.player && !t.deal.adviser.cheats));
const strays = (t, frame) => Boolean(frame?.differs && showsValues(t, frame));
const strayMark = (t) => h("span", { class: "differs" }, say(t, "differs"));
const originMark = (t, { origin }) => origin && h("span", { class: "origin" }, say(t, origin));

function replayPanels(t) {
  const frame = frameOf(t);
  let body = aside(say(t, t.deal.adviser.cheats ? "hiddenCheat" : "hiddenOther"));
  if (!frame.values) body = aside(say(t, "notRated"));
  if (showsValues(t, frame)) body = valueList(t, frame.values, frame.chosen);
  const title = [
    phrase(t, "toChoose", who(t, frame.player ?? 0)),
    strays(t, frame) && strayMark(t),
  ];
  return [
    frame.player !== null && (frame.asks ? panel(title, body) : panel(say(t, "noChoice"))),
    houseRules(t),
    moveList(t, (step) => [
      strays(t, t.deal.frames[step - 1]) && strayMark(t),
      originMark(t, t.deal.frames[step]),
    ]),
  ];
}

const isOwnDeal = (t) => "person" in t.deal;

function replayActions(t) {
  const sides = [
    [null, say(t, "allOpen")],
    ...t.deal.labels.map((_, seat) => [
      seat,
      say(t, "labelled", say(t, "seat", seat), called(t, seat)),
    ]),
  ];
  const games = (t.deal.games ?? []).map((game) => [game, game]);
  const { shelf, number, watched } = t.deal;
  const turnToGame = (game) => openStory(t, { do: "replay", shelf, game }, { side: t.side });
  const which = say(t, isOwnDeal(t) ? "whichDeal" : "whichGame");
  return [
    select("side", say(t, "side"), sides, t.side, (side) => turnTo(t, side)),
    games.length > 1 && select("game", which, games, number, turnToGame),
    Boolean(watched) && action(t, "save", () => download(t, "redpoint-watched.jsonl", shelf)),
  ];
}

// The slider itself is never redrawn, or a drag would end.
function drawSteps(t) {
  const { slider, before, after, ticks } = t.el;
  const last = t.deal.frames.length - 1;
  const stepper = (key, sign, by) =>
    button(key, sign, () => goTo(t, t.step + by), {
      "aria-label": say(t, key),
      "aria-disabled": String(!t.deal.frames[t.step + by]),
    });
  const runner = button(
    "run",
    t.isMoving ? "❚❚" : "▶",
    () => (t.isMoving ? goTo(t, t.step) : run(t)),
    { "aria-label": say(t, t.isMoving ? "pause" : "run") },
  );
  Object.assign(slider, {
    max: last,
    value: t.step,
    ariaLabel: say(t, "steps"),
    ariaValueText: say(t, "step", t.step + 1, last + 1),
  });
  refresh(before, runner, stepper("previous", "‹", -1));
  refresh(after, stepper("onward", "›", 1));
  fill(
    ticks,
    t.deal.frames.map((frame, step) => strays(t, frame) && h("i", { "--share": step / last })),
  );
}

function replayKey(t, key) {
  const step = { ArrowLeft: t.step - 1, ArrowRight: t.step + 1, Home: 0, End: Infinity }[key];
  if (step !== undefined) goTo(t, step);
  else if (key.toLowerCase() === "a") turnTo(t, null);
  else if (/^\d$/.test(key) && key < t.deal.rules.players) turnTo(t, Number(key));
  else return false;
  return true;
}

const replaying = {
  about: (t) => say(t, isOwnDeal(t) ? "deal" : "game", t.deal.number),
  caption: (t) => h("p", {}, moveInWords(t, frameOf(t).move), originMark(t, frameOf(t))),
  actions: replayActions,
  panels: replayPanels,
  onKey: replayKey,
};

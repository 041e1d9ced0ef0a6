// Stepping through a finished game.

// `place` may give the `step` or the `choice` to start at, the `side`, and whether it `runs`.
function showStory(t, story, place = {}) {
  const choices = story.frames.flatMap((frame, step) => (frame.asks ? [step] : []));
  const side = story.names[place.side] === undefined ? null : Number(place.side);
  Object.assign(t, { deal: story, mode: replaying, side, isMoving: false });
  goTo(t, choices[place.choice] ?? (parseInt(place.step) || 0));
  if (place.runs) run(t);
}

async function openStory(t, message, place) {
  warn(t, say(t, "thinking"));
  const { story, games } = await ask(t, message);
  if (!story) return;
  t.file = games > 1 ? { message, games } : null;
  showStory(t, story, place);
  if (t.usesKeys) t.el.slider.focus();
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

function leaveStory(t) {
  const { state } = t;
  t.state = null;
  adopt(t, state, false);
}

// Values would give a hand away, and those of a cheat every hand.
const showsValues = (t, frame) =>
  frame.asks && (t.side === null || (t.side === frame.player && !t.deal.adviser.cheats));
const strays = (t, frame) => Boolean(frame?.differs && showsValues(t, frame));
const strayMark = (t) => h("span", { class: "differs" }, say(t, "differs"));

function replayPanels(t) {
  const frame = frameOf(t);
  let body = aside(say(t, t.deal.adviser.cheats ? "hiddenCheat" : "hiddenOther"));
  if (showsValues(t, frame)) body = valueList(t, frame.values, frame.chosen);
  const title = [
    phrase(t, "toChoose", who(t, frame.player ?? 0)),
    strays(t, frame) && strayMark(t),
  ];
  return [
    frame.player !== null && (frame.asks ? panel(title, body) : panel(say(t, "noChoice"))),
    houseRules(t),
    moveList(t, (step) => strays(t, t.deal.frames[step - 1]) && strayMark(t)),
  ];
}

function replayActions(t) {
  const sides = [
    [null, say(t, "allOpen")],
    ...t.deal.labels.map((label, seat) => [seat, `${say(t, "seat", seat)}: ${label}`]),
  ];
  const games =
    t.file && Array.from({ length: t.file.games }, (_, index) => [index + 1, index + 1]);
  return [
    select("side", say(t, "side"), sides, t.side, (side) => turnTo(t, side)),
    games &&
      select("game", say(t, "game", ""), games, t.deal.number, (game) =>
        openStory(t, { ...t.file.message, game }),
      ),
    t.state && button("back", say(t, "back"), () => leaveStory(t)),
  ];
}

// The slider itself is never redrawn, or a drag would end.
function drawSteps(t) {
  const { slider, before, after, ticks } = t.el;
  const last = t.deal.frames.length - 1;
  const stepper = (key, sign, step) =>
    button(key, sign, () => goTo(t, step), {
      "aria-label": say(t, key),
      "aria-disabled": String(step < 0 || step > last),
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
  fill(before, runner, stepper("previous", "‹", t.step - 1));
  fill(after, stepper("onward", "›", t.step + 1));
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
  about: (t) => [say(t, "game", t.deal.number)],
  caption: (t) => [
    h("p", {}, moveInWords(t, frameOf(t).move)),
    frameOf(t).player === null && h("p", { class: "asked" }, say(t, "over")),
  ],
  actions: replayActions,
  panels: replayPanels,
  onKey: replayKey,
};

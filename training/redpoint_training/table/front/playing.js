// The mode in which a person plays: following the backend's state, and sending choices back. Only
// the backend knows what is legal.
//
// A "tool" is a panel that the person turns on and off: "hint", "unseen" or "beliefs".

const REVIEW_POLL_INTERVAL = 200; // Milliseconds between looks at whether the review is ready.

// How long a new deal stands still before the bots move, as multiples of a card's flight.
const REST_AFTER_DRAW = 5; // There is the draw for the lead to read.
const REST_WITHOUT_DRAW = 2;

const isIdle = (ui) => isLastFrame(ui) && !ui.isMoving && !ui.isSending;
const awaitsPerson = (ui) => isIdle(ui) && !ui.state.awaits_bot;

// Whether the person has yet to make a choice in this deal.
const isOpening = (state) => !state.can_undo && !state.practice && !state.settlement.length;

// Whether the person has made a choice in this deal, and it is not over.
const isUnderWay = (state) => !isOpening(state) && !state.settlement.length;

const toolIsOn = (ui, tool) => ui.tools.has(tool);

// Take a state from the backend, and play out whatever is new in it.
async function showState(ui, state) {
  const old = ui.mode === playing && ui.deal;
  if (old && old.version === state.version) return draw(ui);
  const frameText = (deal) => JSON.stringify(deal.frames[ui.step]);
  // If the frame on show is in the new state too, the moves after it are played out. So are all
  // those of a new deal. Otherwise, as after an undo, the table jumps to the last frame.
  const goesOn = old && frameText(old) === frameText(state);
  const begins = !goesOn && ui.mode !== replaying && isOpening(state);
  const motion = ++ui.motion;
  Object.assign(ui, { state, deal: state, mode: playing, side: state.person, selected: null });
  const stepToJumpTo = begins ? 0 : state.frames.length - 1;
  ui.step = goesOn ? ui.step : stepToJumpTo;
  ui.answers = {};
  ui.tools.delete("hint");
  ui.isMoving = !isLastFrame(ui) || (begins && state.awaits_bot);
  reportPlace(ui);
  draw(ui);
  const rest = state.draw.length ? REST_AFTER_DRAW : REST_WITHOUT_DRAW;
  if (ui.isMoving && begins) await pause(flightTime(ui) * rest);
  while (motion === ui.motion && !isLastFrame(ui)) await animateStep(ui);
  if (motion !== ui.motion) return;
  ui.isMoving = false;
  draw(ui);
  // Only while the keys are still this table's: the person may be typing somewhere else by now.
  if (ui.usesKeys && ui.root.activeElement && !ui.el.dialog.open) choiceButtons(ui)[0]?.focus();
  requestWhatIsMissing(ui);
}

// Ask for whatever the position still lacks. It is safe to call at any time.
function requestWhatIsMissing(ui) {
  if (ui.mode !== playing || !isIdle(ui)) return;
  if (ui.state.awaits_bot) return sendChange(ui, { do: "go", bots: 1 });
  const wanted = ui.state.settlement.length ? ["review"] : ["hint", "beliefs"];
  for (const subject of wanted)
    if ((subject === "review" || toolIsOn(ui, subject)) && !(subject in ui.answers))
      requestAnswer(ui, subject);
}

// Send a message that changes the state, and show the result. The bots are left to move one at a
// time afterwards, so that the page can show whom it waits for.
async function sendChange(ui, message) {
  if (ui.isSending && !["sit", "resume"].includes(message.do)) return;
  ui.isSending = true;
  if (message.do !== "go") warn(ui, null);
  const { state } = await ask(ui, { bots: 0, ...message, version: ui.state.version });
  ui.isSending = false;
  if (state && message.do === "go" && ui.mode === replaying) ui.state = state;
  else if (state) await showState(ui, state);
}

// Ask for the "hint", the "beliefs" or the "review", and put it in `ui.answers`. It is undefined
// there while it is awaited, and null if it was refused. A lost one has no entry.
async function requestAnswer(ui, subject) {
  const { answers, state } = ui;
  answers[subject] = undefined;
  draw(ui);
  let reply = await ask(ui, { do: subject });
  while (reply.later && answers === ui.answers) {
    await pause(REVIEW_POLL_INTERVAL);
    reply = await ask(ui, { do: subject });
  }
  if (reply.trouble) delete answers[subject];
  else answers[subject] = reply.version === state.version ? reply[subject] : null;
  if (ui.mode === playing) draw(ui);
  if (subject !== "review") scrollToTool(ui, subject);
}

const scrollToTool = (ui, tool) =>
  ui.el.side.querySelector(`.${tool}`)?.scrollIntoView({ block: "nearest" });

function toggleTool(ui, tool) {
  if (!ui.tools.delete(tool)) ui.tools.add(tool);
  if (ui.answers[tool] === null) delete ui.answers[tool];
  draw(ui);
  scrollToTool(ui, tool);
  requestWhatIsMissing(ui);
}

// A seat's running total. The state's has the deal's score as soon as the backend knows it, so that
// is taken off until the last frame is shown.
function totalToShow(ui, seat) {
  const score = ui.state.settlement[seat]?.score ?? 0;
  const notShownYet = isLastFrame(ui) || ui.state.practice ? 0 : score;
  return ui.state.totals[seat] - notShownYet;
}

// The mode itself. table.js says what a mode has.
const playing = {
  about: (ui) => say(ui, "deal", ui.state.number),
  total: totalToShow,
  controls: cardControls,
  caption: playCaption,
  actions: playActions,
  panels: playPanels,
  onKey: playKey,
};

// A person's own deal. The host says what is legal; this only shows it and passes choices back.

const ASK_AGAIN = 200; // Milliseconds between looks at whether the review is ready.

const isIdle = (t) => isLast(t) && !t.isMoving && !t.isSending;
const isSettled = (t) => isIdle(t) && !t.state.awaits_bot;
const isOpening = (state) => !state.can_undo && !state.practice && !state.settlement.length;
const isUnderWay = (state) => !isOpening(state) && !state.settlement.length;
const toolIsOn = (t, tool) => t.tools.has(tool);

// Take a state from the host, and play out whatever is new in it.
async function adopt(t, state) {
  const old = t.mode === playing && t.deal;
  if (old && old.version === state.version) return draw(t);
  const frameText = (deal) => JSON.stringify(deal.frames[t.step]);
  const goesOn = old && frameText(old) === frameText(state);
  const begins = !goesOn && t.mode !== replaying && isOpening(state);
  const motion = ++t.motion;
  Object.assign(t, { state, deal: state, mode: playing, side: state.person, selected: null });
  t.step = goesOn ? t.step : begins ? 0 : state.frames.length - 1;
  t.answers = {};
  t.tools.delete("hint");
  t.isMoving = !isLast(t) || (begins && state.awaits_bot);
  remember(t);
  draw(t);
  if (t.isMoving && begins) await pause(pace(t) * (state.draw.length ? 5 : 2));
  while (motion === t.motion && !isLast(t)) await animateStep(t);
  if (motion !== t.motion) return;
  t.isMoving = false;
  draw(t);
  // Only while the keys are still this table's: the person may be typing somewhere else by now.
  if (t.usesKeys && t.root.activeElement && !t.el.dialog.open) choiceButtons(t)[0]?.focus();
  carryOn(t);
}

// Ask for whatever the position still lacks. It is safe to call at any time.
function carryOn(t) {
  if (t.mode !== playing || !isIdle(t)) return;
  if (t.state.awaits_bot) return change(t, { do: "go", bots: 1 });
  const wanted = t.state.settlement.length ? ["review"] : ["hint", "beliefs"];
  for (const subject of wanted)
    if ((subject === "review" || toolIsOn(t, subject)) && !(subject in t.answers))
      consult(t, subject);
}

// Bots move one at a time, so that the page can show whom it waits for.
async function change(t, message) {
  if (t.isSending && !["sit", "resume"].includes(message.do)) return;
  t.isSending = true;
  if (message.do !== "go") warn(t, null);
  const { state } = await ask(t, { bots: 0, ...message, version: t.state.version });
  t.isSending = false;
  if (state && message.do === "go" && t.mode === replaying) t.state = state;
  else if (state) await adopt(t, state);
}

// An answer is undefined while it is awaited, and null if it was refused. A lost one has no entry.
async function consult(t, subject) {
  const { answers, state } = t;
  answers[subject] = undefined;
  draw(t);
  let reply = await ask(t, { do: subject });
  while (reply.later && answers === t.answers) {
    await pause(ASK_AGAIN);
    reply = await ask(t, { do: subject });
  }
  if (reply.trouble) delete answers[subject];
  else answers[subject] = reply.version === state.version ? reply[subject] : null;
  if (t.mode === playing) draw(t);
  if (subject !== "review") reveal(t, subject);
}

const reveal = (t, tool) =>
  t.el.side.querySelector(`.${tool}`)?.scrollIntoView({ block: "nearest" });

function toggle(t, tool) {
  if (!t.tools.delete(tool)) t.tools.add(tool);
  if (t.answers[tool] === null) delete t.answers[tool];
  draw(t);
  reveal(t, tool);
  carryOn(t);
}

function light(t, cards) {
  const names = cards.map(cardName);
  for (const each of t.el.centre.querySelectorAll(".table .slot"))
    each.classList.toggle("lit", names.includes(each.dataset.card));
}

// A mouse has hovered before it clicks. A finger has not, so its first tap only shows the targets.
function choose(t, event, card, needsPreview) {
  if (t.pointer === "touch" && !t.usesKeys && needsPreview && t.selected !== card) {
    t.selected = card;
    draw(t);
  } else if (event.detail < 2 || t.pointer === "touch") change(t, { do: "move", card });
}

async function playOnto(t, card, target) {
  await change(t, { do: "move", card });
  const { move } = frameOf(t);
  if (move.waits && move.card === card) await change(t, { do: "move", card: target });
}

function cardControls(t) {
  const controls = new Map();
  if (!isSettled(t)) return controls;
  const hint = toolIsOn(t, "hint") && t.answers.hint;
  const values = new Map(hint ? hint.values : []);
  const isTarget = frameOf(t).move?.waits;
  for (const { card, gain, targets } of t.state.choices) {
    const best = hint && hint.best === card;
    const digits = t.deal.adviser.judge ? 0 : 1;
    const figure = isShown(values.get(card)) && signed(values.get(card), digits);
    const advice = best ? say(t, "best") : figure;
    const takes =
      targets.length > 0 &&
      say(
        t,
        "wouldTake",
        listed(
          t,
          targets.map((each) => spoken(t, each)),
        ),
        gain,
      );
    const [show, hide] = [() => light(t, targets), () => t.selected === null && light(t, [])];
    controls.set(card, {
      label: listed(
        t,
        isTarget ? say(t, "take", spoken(t, card), gain) : [spoken(t, card), takes],
        advice,
      ),
      note: hint ? advice : (isTarget || takes) && `+${gain}`,
      best,
      onclick: (event) => choose(t, event, card, !isTarget),
      ...(!isTarget && {
        onmouseenter: show,
        onfocus: show,
        onmouseleave: hide,
        onblur: hide,
        "data-selected": card === t.selected && "",
      }),
    });
    for (const target of card === t.selected ? targets : []) {
      controls.set(target, { label: spoken(t, target), onclick: () => playOnto(t, card, target) });
    }
  }
  return controls;
}

const choiceButtons = (t) => [
  ...t.el.felt.querySelectorAll("button"),
  ...t.el.actions.querySelectorAll(".choice"),
];

function drawnCards(t) {
  const round = (drawn, tie) =>
    h(
      "p",
      {},
      say(t, tie ? "drawAgain" : "draw"),
      " ",
      drawn.map(([seat, card]) => h("span", { class: "drawn" }, who(t, seat), " ", chip(t, card))),
    );
  return t.state.draw.map(round);
}

function playPrompt(t) {
  const { move, player } = frameOf(t);
  const { choices, rules, person, stalled, practice, can_deal } = t.state;
  if (player === null) return practice ? say(t, "practiceNote") : !can_deal && say(t, "lastDeal");
  if (player !== person)
    return phrase(t, stalled && isLast(t) ? "stalled" : "waitingFor", who(t, player));
  if (!isSettled(t)) return null;
  if (move?.waits)
    return phrase(t, mayLayDown(t) ? "yourTargetOrNot" : "yourTarget", chip(t, move.card));
  if (t.selected !== null) return say(t, "tapAgain");
  const mayTake = choices.some(({ targets }) => targets.length);
  const byRule = { compulsory: "yourCapture", optional: "yourOption" }[rules.capture];
  return say(t, (mayTake && byRule) || "yourCard");
}

function mayLayDown(t) {
  const { move } = frameOf(t);
  return Boolean(move?.waits) && t.state.choices.some(({ card }) => card === move.card);
}

function playCaption(t) {
  const { move, peek } = frameOf(t);
  return [
    !move && drawnCards(t),
    h("p", {}, moveInWords(t, move)),
    !move && peek && h("p", {}, phrase(t, "peeks", chip(t, peek.card))),
    h("p", { class: "asked" }, playPrompt(t)),
  ];
}

const ownStory = (t) => ({ do: "replay", shelf: t.state.sitting, game: t.state.number });

async function showFault(t) {
  const { fault } = await ask(t, { do: "fault" });
  if (fault) textDialog(t, "error", fault);
}

function playActions(t) {
  const { choices, stalled, can_deal, can_undo, settlement } = t.state;
  const urge = (key, message) =>
    action(t, key, () => change(t, message()), { class: "choice primary" });
  const offer = (key, isAllowed, onclick, attributes = {}) =>
    action(t, key, () => isAllowed && isSettled(t) && onclick(), {
      "aria-disabled": String(!(isAllowed && isSettled(t))),
      ...attributes,
    });
  const tool = (name, isAllowed = true) =>
    offer(name, isAllowed, () => toggle(t, name), { "aria-pressed": String(toolIsOn(t, name)) });
  const urgent = isSettled(t) && [
    mayLayDown(t) && urge("layDown", () => ({ do: "move", card: frameOf(t).move.card })),
    stalled && urge("retry", () => ({ do: "go" })),
    can_deal && urge("next", () => ({ do: "deal" })),
  ];
  const undo = offer("undo", can_undo, () => change(t, { do: "undo" }));
  if (isSettled(t) && stalled) return [urgent, action(t, "fault", () => showFault(t)), undo];
  if (isSettled(t) && settlement.length)
    return [urgent, action(t, "replay", () => openStory(t, ownStory(t)))];
  return [urgent, tool("hint", choices.length > 0), tool("unseen"), tool("beliefs"), undo];
}

// Only what the rules settle is 0% or 100%.
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  if (chance > 0.99 && chance < 1) return ">99%";
  return `${Math.round(100 * chance)}%`;
}

function beliefsGrid(t, { seats, stock }) {
  const others = seats.map((_, seat) => seat).filter((seat) => seat !== t.state.person);
  const columns = [...others.map((seat) => seats[seat]), stock];
  const cell = (chance) => h("td", { "--share": chance }, percent(chance));
  const row = (card) => [chip(t, card), ...columns.map((chances) => cell(chances[card]))];
  const head = [say(t, "cardColumn"), ...others.map((seat) => who(t, seat)), say(t, "stockColumn")];
  return grid("beliefs", say(t, "beliefs"), head, t.state.unseen.map(row));
}

function playPanels(t) {
  const log = [houseRules(t), moveList(t, (step) => !step && drawnCards(t))];
  const wait = (subject) => {
    const isAwaited = subject in t.answers && t.answers[subject] === undefined;
    return aside(say(t, isAwaited ? "thinking" : "noAnswer"));
  };
  const answer = (subject, show) => (t.answers[subject] ? show(t.answers[subject]) : wait(subject));
  const tool = (name, content) => toolIsOn(t, name) && panel(say(t, name), content());
  const suggestion = ({ best, doing, values, margins }) => [
    h("p", {}, phrase(t, "suggests", t.state.adviser.name, chipPhrase(t, [doing, best]))),
    values.length > 0 && valueList(t, values, null, new Map(margins)),
  ];
  if (!isSettled(t) || t.state.stalled) return log;
  const { review } = t.answers;
  if (t.state.settlement.length)
    return [review ? debrief(t, review) : panel(say(t, "howYouPlayed"), wait("review")), log];
  return [
    tool("hint", () => answer("hint", suggestion)),
    tool("unseen", () => [
      h("p", { class: "unseen" }, chips(t, t.state.unseen)),
      aside(say(t, "unseenNote")),
    ]),
    tool("beliefs", () => [
      aside(say(t, "beliefsNote")),
      answer("beliefs", (chances) => beliefsGrid(t, chances)),
    ]),
    log,
  ];
}

function playKey(t, key, isHeld) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const shortcut = { h: "hint", u: "undo" }[key.toLowerCase()];
  const buttons = choiceButtons(t);
  const place = buttons.indexOf(t.root.activeElement);
  if (direction) buttons.at(place < 0 ? 0 : (place + direction) % buttons.length)?.focus();
  if (shortcut && !isHeld) t.el.actions.querySelector(`[data-key=${shortcut}]`)?.click();
  return Boolean(direction || shortcut);
}

const playing = {
  about: (t) => say(t, "deal", t.state.number),
  // The totals hold the deal's score as soon as the host has it, which is before it is shown.
  total: (t, seat) =>
    t.state.totals[seat] -
    (isLast(t) || t.state.practice ? 0 : (t.state.settlement[seat]?.score ?? 0)),
  controls: cardControls,
  caption: playCaption,
  actions: playActions,
  panels: playPanels,
  onKey: playKey,
};

// A person's own deal. The host says what is legal; this only shows it and passes choices back.

const isSettled = (t) => isLast(t) && !t.isMoving && !t.isSending;
const toolIsOn = (t, tool) => t.tools.has(tool);

// Take a state from the host, and play out whatever is new in it.
async function adopt(t, state, animates = true) {
  const old = t.state;
  if (old?.version === state.version) return draw(t);
  const frameText = (deal) => JSON.stringify(deal.frames[t.step]);
  const goesOn = t.mode === playing && old && frameText(old) === frameText(state);
  const motion = ++t.motion;
  Object.assign(t, {
    state,
    deal: state,
    mode: playing,
    side: state.person,
    selected: null,
    answers: {},
  });
  const wasUndone = old && state.practice && old.number === state.number && !goesOn;
  t.step = !animates || wasUndone ? state.frames.length - 1 : goesOn ? t.step : 0;
  t.tools.delete("hint");
  t.isMoving = !isLast(t);
  remember(t);
  draw(t);
  if (t.isMoving && !goesOn) await pause(pace(t) * (state.draw.length ? 5 : 2));
  while (motion === t.motion && !isLast(t)) await animateStep(t);
  if (motion !== t.motion) return;
  t.isMoving = false;
  draw(t);
  if (t.usesKeys && !t.el.dialog.open) choiceButtons(t)[0]?.focus();
  if (state.settlement.length) await consult(t, "review");
  else if (toolIsOn(t, "beliefs")) await consult(t, "beliefs");
}

async function change(t, message) {
  if (t.isSending) return;
  t.isSending = true;
  const { state } = await ask(t, { ...message, version: t.state.version });
  t.isSending = false;
  if (state) await adopt(t, state);
}

async function consult(t, subject) {
  const reply = await ask(t, { do: subject });
  if (reply.version === t.state.version) t.answers[subject] = reply[subject];
  else t.tools.delete(subject);
  if (t.mode === playing) draw(t);
}

async function toggle(t, tool) {
  if (!t.tools.delete(tool)) t.tools.add(tool);
  draw(t);
  if (toolIsOn(t, tool) && tool !== "unseen") await consult(t, tool);
  if (tool !== "hint") t.el.side.querySelector(`.${tool}`)?.scrollIntoView({ block: "nearest" });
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
    const advice = best ? say(t, "best") : isShown(values.get(card)) && signed(values.get(card), 1);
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
      drawn.map(([seat, card]) => h("span", { class: "drawn" }, badge(t, seat), chip(t, card))),
    );
  return t.state.draw.map(round);
}

function playCaption(t) {
  const { move, peek, player } = frameOf(t);
  const news = [!move && drawnCards(t), h("p", {}, moveInWords(t, move))];
  if (!move && peek) news.push(h("p", {}, phrase(t, "peeks", chip(t, peek.card))));
  if (!isSettled(t)) return news;
  let asked = move?.waits
    ? phrase(t, "yourTarget", chip(t, move.card))
    : say(t, t.selected === null ? "yourCard" : "tapAgain");
  if (t.state.stalled) asked = phrase(t, "stalled", who(t, player));
  if (player === null)
    asked = say(t, t.state.practice ? "practiceNote" : t.state.can_deal ? "over" : "lastDeal");
  return [news, h("p", { class: "asked" }, asked)];
}

function playActions(t) {
  const { choices, stalled, can_deal, can_undo, settlement } = t.state;
  const { move } = frameOf(t);
  const act = (key, message) =>
    button(key, say(t, key), (event) => event.detail < 2 && change(t, message), {
      class: "choice primary",
    });
  const only = (isAllowed, action) => [
    () => isAllowed && action(),
    { "aria-disabled": String(!isAllowed) },
  ];
  const tool = (name, isAllowed) => {
    const [onclick, attributes] = only(isAllowed && isSettled(t), () => toggle(t, name));
    return button(name, say(t, name), onclick, {
      ...attributes,
      "aria-pressed": String(toolIsOn(t, name)),
    });
  };
  const urgent = isSettled(t) && [
    move?.waits &&
      choices.some(({ card }) => card === move.card) &&
      act("layDown", { do: "move", card: move.card }),
    stalled && act("retry", { do: "retry" }),
    can_deal && act("next", { do: "deal" }),
  ];
  if (isSettled(t) && settlement.length)
    return [urgent, button("replay", say(t, "replay"), () => openStory(t, { do: "replay" }))];
  const undo = button(
    "undo",
    say(t, "undo"),
    ...only(can_undo && isSettled(t), () => change(t, { do: "undo" })),
  );
  return [
    urgent,
    tool("hint", choices.length > 0),
    tool("unseen", true),
    tool("beliefs", true),
    undo,
  ];
}

function beliefsGrid(t, chances) {
  const seats = chances.map((_, seat) => seat).filter((seat) => seat !== t.state.person);
  const cell = (chance) => h("td", { "--share": chance }, `${Math.round(100 * chance)}%`);
  const rows = t.state.unseen.map((card) => [
    chip(t, card),
    ...seats.map((seat) => cell(chances[seat][card])),
  ]);
  return grid(
    "beliefs",
    say(t, "beliefs"),
    [say(t, "cardColumn"), ...seats.map((seat) => badge(t, seat))],
    rows,
  );
}

function debrief(t, review) {
  const mistake = ({ turn, played, better, cost, choice }) => {
    const words = phrase(t, "mistake", turn, chip(t, played), chip(t, better), cost.toFixed(1));
    return button(
      `mistake ${choice}`,
      words,
      () => openStory(t, { do: "replay" }, { choice, side: t.state.person }),
      { class: "mistake" },
    );
  };
  const losses = review.losses.map(({ mean, ci95 }, seat) => [
    who(t, seat),
    signed(mean, 1).replace("+", ""),
    isShown(ci95) && `± ${ci95.toFixed(1)}`,
  ]);
  const split = phrase(
    t,
    "split",
    signed(review.score),
    ...[review.skill, review.luck].map((part) => h("b", {}, signed(part, 1))),
  );
  return [
    panel(
      say(t, "howYouPlayed"),
      h("p", { class: "split" }, split),
      review.mistakes.length ? review.mistakes.map(mistake) : aside(say(t, "noMistake")),
    ),
    review.deals > 0 &&
      panel(
        say(t, "loss", review.deals),
        grid("losses", say(t, "loss", review.deals), null, losses),
        aside(say(t, "lossNote")),
      ),
  ];
}

function playPanels(t) {
  const { hint, beliefs, review } = t.answers;
  const waiting = () => aside(say(t, "thinking"));
  const log = [houseRules(t), moveList(t, (step) => !step && drawnCards(t))];
  if (!isSettled(t)) return log;
  if (t.state.settlement.length)
    return [review ? debrief(t, review) : panel(say(t, "howYouPlayed"), waiting()), log];
  const suggestion = () => [
    h("p", {}, phrase(t, "suggests", t.state.adviser.name, chip(t, hint.best))),
    hint.values.length > 0 && valueList(t, hint.values),
  ];
  return [
    toolIsOn(t, "hint") && panel(say(t, "hint"), hint ? suggestion() : waiting()),
    toolIsOn(t, "unseen") &&
      panel(
        say(t, "unseen"),
        h(
          "p",
          { class: "unseen" },
          t.state.unseen.map((card) => chip(t, card)),
        ),
        aside(say(t, "unseenNote")),
      ),
    toolIsOn(t, "beliefs") &&
      panel(
        say(t, "beliefs"),
        aside(say(t, "beliefsNote")),
        beliefs ? beliefsGrid(t, beliefs) : waiting(),
      ),
    log,
  ];
}

function playKey(t, key) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const shortcut = { h: "hint", u: "undo" }[key.toLowerCase()];
  const buttons = choiceButtons(t);
  const place = buttons.indexOf(t.root.activeElement);
  if (direction) buttons.at(place < 0 ? 0 : (place + direction) % buttons.length)?.focus();
  if (shortcut) t.el.actions.querySelector(`[data-key=${shortcut}]`)?.click();
  return Boolean(direction || shortcut);
}

const playing = {
  about: (t) => [say(t, "deal", t.state.number), t.state.practice && say(t, "practice")],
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

// How a person chooses: by clicking or tapping a card, by a button, or by a key.

function highlightTargets(ui, cards) {
  const names = cards.map(cardName);
  for (const each of ui.el.centre.querySelectorAll(".table .slot"))
    each.classList.toggle("lit", names.includes(each.dataset.card));
}

// Choose a card. A mouse has hovered before it clicks, and so has seen the targets. A finger has
// not, so its first tap only shows them.
function onCardClick(ui, event, card, needsPreview) {
  if (ui.pointer === "touch" && !ui.usesKeys && needsPreview && ui.selected !== card) {
    ui.selected = card;
    draw(ui);
  } else if (isFirstClick(event) || ui.pointer === "touch") sendChange(ui, { do: "move", card });
}

// Play a card, and if it then has a choice of targets, take this one.
async function playOnto(ui, card, target) {
  await sendChange(ui, { do: "move", card });
  const { move } = currentFrame(ui);
  if (move.waits && move.card === card) await sendChange(ui, { do: "move", card: target });
}

// The cards that can be chosen now, each with the `control` that `cardSlot` takes.
function cardControls(ui) {
  const controls = new Map();
  if (!awaitsPerson(ui)) return controls;
  const hint = toolIsOn(ui, "hint") && ui.answers.hint;
  const values = new Map(hint ? hint.values : []);
  const isTarget = currentFrame(ui).move?.waits;
  for (const { card, gain, targets } of ui.state.choices) {
    const best = hint && hint.best === card;
    const digits = ui.deal.adviser.judge ? 0 : 1;
    const figure = isPresent(values.get(card)) && signed(values.get(card), digits);
    const advice = best ? say(ui, "best") : figure;
    const targetNames = targets.map((target) => spokenName(ui, target));
    const takes = targets.length > 0 && say(ui, "wouldTake", commaList(ui, targetNames), gain);
    const name = spokenName(ui, card);
    const description = isTarget ? say(ui, "take", name, gain) : [name, takes];
    const gainNote = (isTarget || takes) && `+${gain}`;
    const show = () => highlightTargets(ui, targets);
    const hide = () => ui.selected === null && highlightTargets(ui, []);
    controls.set(card, {
      label: commaList(ui, description, advice),
      note: hint ? advice : gainNote,
      best,
      onclick: (event) => onCardClick(ui, event, card, !isTarget),
      ...(!isTarget && {
        onmouseenter: show,
        onfocus: show,
        onmouseleave: hide,
        onblur: hide,
        "data-selected": card === ui.selected && "",
      }),
    });
    const targetsToTap = card === ui.selected ? targets : [];
    for (const target of targetsToTap) {
      controls.set(target, {
        label: spokenName(ui, target),
        onclick: () => playOnto(ui, card, target),
      });
    }
  }
  return controls;
}

function mayLayDown(ui) {
  const { move } = currentFrame(ui);
  return Boolean(move?.waits) && ui.state.choices.some(({ card }) => card === move.card);
}

// The message that asks for a replay of the deal that has just ended.
const ownDealRequest = (ui) => ({ do: "replay", shelf: ui.state.sitting, game: ui.state.number });

async function showFault(ui) {
  const { fault } = await ask(ui, { do: "fault" });
  if (fault) textDialog(ui, "error", fault);
}

// The buttons under the felt.
function playActions(ui) {
  const { choices, stalled, can_deal, can_undo, settlement } = ui.state;
  const primaryButton = (key, message) =>
    actionButton(ui, key, () => sendChange(ui, message()), { class: "choice primary" });
  // It is never truly disabled, or it would lose the focus while the bots move.
  const toolbarButton = (key, isAllowed, onclick, attributes = {}) =>
    actionButton(ui, key, () => isAllowed && awaitsPerson(ui) && onclick(), {
      "aria-disabled": String(!(isAllowed && awaitsPerson(ui))),
      ...attributes,
    });
  const tool = (name, isAllowed = true) =>
    toolbarButton(name, isAllowed, () => toggleTool(ui, name), {
      "aria-pressed": String(toolIsOn(ui, name)),
    });
  const primaryButtons = awaitsPerson(ui) && [
    mayLayDown(ui) &&
      primaryButton("layDown", () => ({ do: "move", card: currentFrame(ui).move.card })),
    stalled && primaryButton("retry", () => ({ do: "go" })),
    can_deal && primaryButton("next", () => ({ do: "deal" })),
  ];
  const undo = toolbarButton("undo", can_undo, () => sendChange(ui, { do: "undo" }));
  if (awaitsPerson(ui) && stalled)
    return [primaryButtons, actionButton(ui, "fault", () => showFault(ui)), undo];
  if (awaitsPerson(ui) && settlement.length)
    return [primaryButtons, actionButton(ui, "replay", () => openReplay(ui, ownDealRequest(ui)))];
  return [primaryButtons, tool("hint", choices.length > 0), tool("unseen"), tool("beliefs"), undo];
}

// The buttons that the arrow keys go through.
const choiceButtons = (ui) => [
  ...ui.el.felt.querySelectorAll("button"),
  ...ui.el.actions.querySelectorAll(".choice"),
];

// Act on a key, and say whether it is one of this mode's.
function playKey(ui, key, isHeld) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const shortcut = { h: "hint", u: "undo" }[key.toLowerCase()];
  const buttons = choiceButtons(ui);
  const place = buttons.indexOf(ui.root.activeElement);
  if (direction) buttons.at(place < 0 ? 0 : (place + direction) % buttons.length)?.focus();
  if (shortcut && !isHeld) ui.el.actions.querySelector(`[data-key=${shortcut}]`)?.click();
  return Boolean(direction || shortcut);
}

// The notices above the table: an alert when something is wrong, and an offer before the first
// move.

// Show a phrase as the alert. With no key, the warning is taken down.
function warn(ui, key, ...blanks) {
  ui.warning = key && { phrase: [key, ...blanks] };
  drawNotices(ui);
}

// What to offer until the person's first move: an earlier sitting, or else the rules and easier
// opponents.
function offerFor(ui) {
  if (ui.mode !== playing || !isOpening(ui.state)) return null;
  const { earlier, first_visit } = ui.state;
  if (earlier)
    return [
      h("p", {}, say(ui, "earlier", ...earlier.summary)),
      actionButton(ui, "resume", () => resumeSitting(ui, earlier.id)),
    ];
  const isNew = !ui.prefs.knowsRules && ui.state.number === 1;
  const wantsEasier = first_visit && !ui.prefs.keepsOpponents;
  const dismiss = () => {
    setPreference(ui, "keepsOpponents", true);
    setPreference(ui, "knowsRules", true);
  };
  return (
    (isNew || wantsEasier) && [
      h("p", {}, say(ui, "firstVisit")),
      isNew && actionButton(ui, "learn", () => helpDialog(ui)),
      wantsEasier && actionButton(ui, "easier", () => newGameDialog(ui)),
      actionButton(ui, "dismiss", dismiss),
    ]
  );
}

// The most pressing thing that is wrong, if any is.
function alertFor(ui) {
  const details = (text) => actionButton(ui, "details", () => textDialog(ui, "details", text));
  if (ui.trouble) return say(ui, ui.trouble);
  if (ui.warning) {
    const { phrase: [key, ...blanks] = [], error, detail } = ui.warning;
    return [h("p", {}, key ? say(ui, key, ...blanks) : error), Boolean(detail) && details(detail)];
  }
  if (ui.unkept) return unkeptAlert(ui);
  return ui.deal?.end_fault && [h("p", {}, say(ui, "endFault")), details(ui.deal.end_fault)];
}

// Say that some deals are not in the file yet. Any message makes the backend try again.
function unkeptAlert(ui) {
  const { deals, file, cause, detail } = ui.unkept;
  return [
    h("p", {}, say(ui, "notKeptYet", deals, file, say(ui, cause, detail))),
    button("keep", say(ui, "retry"), () => ask(ui, { do: "state", version: ui.state.version })),
  ];
}

function drawNotices(ui) {
  updateChildren(ui.el.alert, alertFor(ui));
  updateChildren(ui.el.offer, offerFor(ui));
}

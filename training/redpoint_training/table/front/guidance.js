// What a person is told as they play: the caption, and the panels beside the felt.

// The draw for the lead, with one more line for each tie.
function drawnCards(ui) {
  const line = (drawn, tie) =>
    h(
      "p",
      {},
      say(ui, tie ? "drawAgain" : "draw"),
      " ",
      drawn.map(([seat, card]) =>
        h("span", { class: "drawn" }, seatTag(ui, seat), " ", chip(ui, card)),
      ),
    );
  return ui.state.draw.map(line);
}

// What the person is to do now, or whom they wait for.
function playPrompt(ui) {
  const { move, player } = currentFrame(ui);
  const { choices, rules, person, stalled, practice, can_deal } = ui.state;
  if (player === null) return practice ? say(ui, "practiceNote") : !can_deal && say(ui, "lastDeal");
  if (player !== person)
    return phrase(ui, stalled && isLastFrame(ui) ? "stalled" : "waitingFor", seatTag(ui, player));
  if (!awaitsPerson(ui)) return null;
  if (move?.waits)
    return phrase(ui, mayLayDown(ui) ? "yourTargetOrNot" : "yourTarget", chip(ui, move.card));
  if (ui.selected !== null) return say(ui, "tapAgain");
  const mayTake = choices.some(({ targets }) => targets.length);
  const byRule = { compulsory: "yourCapture", optional: "yourOption" }[rules.capture];
  return say(ui, (mayTake && byRule) || "yourCard");
}

// The lines under the table's cards: the last move, and the prompt.
function playCaption(ui) {
  const { move, peek } = currentFrame(ui);
  return [
    !move && drawnCards(ui),
    h("p", {}, moveInWords(ui, move)),
    !move && peek && h("p", {}, phrase(ui, "peeks", chip(ui, peek.card))),
    h("p", { class: "asked" }, playPrompt(ui)),
  ];
}

// A chance in per cent. Only what is certain shows as 0% or 100%.
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  if (chance > 0.99 && chance < 1) return ">99%";
  return `${Math.round(100 * chance)}%`;
}

// For each unseen card, the chance that each other seat holds it and that the stock does.
function beliefsGrid(ui, { seats, stock }) {
  const others = seats.map((_, seat) => seat).filter((seat) => seat !== ui.state.person);
  const columns = [...others.map((seat) => seats[seat]), stock];
  const cell = (chance) => h("td", { "--share": chance }, percent(chance));
  const row = (card) => [chip(ui, card), ...columns.map((chances) => cell(chances[card]))];
  const head = [
    say(ui, "cardColumn"),
    ...others.map((seat) => seatTag(ui, seat)),
    say(ui, "stockColumn"),
  ];
  return dataTable("beliefs", say(ui, "beliefs"), head, ui.state.unseen.map(row));
}

// The panels beside the felt: the tools that are on, or else the review, and then the moves.
function playPanels(ui) {
  const log = [houseRulesPanel(ui), moveList(ui, (step) => !step && drawnCards(ui))];
  const placeholder = (subject) => {
    const isAwaited = subject in ui.answers && ui.answers[subject] === undefined;
    return footnote(say(ui, isAwaited ? "thinking" : "noAnswer"));
  };
  const answer = (subject, show) =>
    ui.answers[subject] ? show(ui.answers[subject]) : placeholder(subject);
  const tool = (name, content) => toolIsOn(ui, name) && panel(say(ui, name), content());
  const suggestion = ({ best, doing, values, margins }) => [
    h("p", {}, phrase(ui, "suggests", ui.state.adviser.name, chipPhrase(ui, [doing, best]))),
    values.length > 0 && valueList(ui, values, null, new Map(margins)),
  ];
  if (!awaitsPerson(ui) || ui.state.stalled) return log;
  const { review } = ui.answers;
  if (ui.state.settlement.length)
    return [
      review ? reviewPanels(ui, review) : panel(say(ui, "howYouPlayed"), placeholder("review")),
      log,
    ];
  return [
    tool("hint", () => answer("hint", suggestion)),
    tool("unseen", () => [
      h("p", { class: "unseen" }, chips(ui, ui.state.unseen)),
      footnote(say(ui, "unseenNote")),
    ]),
    tool("beliefs", () => [
      footnote(say(ui, "beliefsNote")),
      answer("beliefs", (chances) => beliefsGrid(ui, chances)),
    ]),
    log,
  ];
}

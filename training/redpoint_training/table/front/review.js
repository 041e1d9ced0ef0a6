// How the person played a deal. Every figure is an estimate, so each is in whole points.

// One mistake, which opens the replay at that choice.
function mistakeButton(ui, { turn, played, better, cost, choice }) {
  const chosen = chipPhrase(ui, played);
  const advised = chipPhrase(ui, better);
  const show = () => openReplay(ui, ownDealRequest(ui), { choice, side: ui.state.person });
  const words = phrase(ui, "mistake", turn, chosen, advised, Math.round(cost));
  return button(`mistake ${choice}`, words, show, { class: "mistake" });
}

// The points that each player gives up in a deal, on average.
function lossPanel(ui, { deals, losses }) {
  const title = say(ui, "loss", deals);
  const row = ({ mean, ci95 }, seat) => [
    seatTag(ui, seat),
    rounded(Math.round(mean)),
    `± ${Math.ceil(ci95)}`,
  ];
  return panel(
    title,
    dataTable("losses", title, null, losses.map(row)),
    footnote(say(ui, "lossNote")),
  );
}

// The score as skill and luck, the mistakes, and after enough deals everyone's mean loss. The
// figures are rounded before they are subtracted, so that what is shown adds up.
function reviewPanels(ui, review) {
  const { score, mistakes } = review;
  const loss = Math.round(review.loss);
  const skill = Math.round(review.skill);
  const othersLoss = loss + skill; // Skill is the others' mean loss, less the person's.
  const luck = score - skill;
  const lossOfOtherMoves = mistakes.reduce((left, { cost }) => left - Math.round(cost), loss);
  const parts = [skill, luck].map((part) => h("b", {}, signed(part)));
  return [
    panel(
      say(ui, "howYouPlayed"),
      h("p", { class: "split" }, phrase(ui, "split", signed(score), ...parts)),
      footnote(say(ui, "skillNote", rounded(loss), rounded(othersLoss))),
      mistakes.map((mistake) => mistakeButton(ui, mistake)),
      footnote(
        mistakes.length ? say(ui, "otherMoves", rounded(lossOfOtherMoves)) : say(ui, "noMistake"),
      ),
      Math.min(lossOfOtherMoves, othersLoss) < 0 && footnote(say(ui, "belowZero")),
    ),
    review.deals > 0 && lossPanel(ui, review),
  ];
}

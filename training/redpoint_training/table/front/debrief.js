// How the person played a deal. Every figure is an estimate, so each is in whole points.

function mistakeButton(t, { turn, played, better, cost, choice }) {
  const [chosen, wiser] = [played, better].map((deed) => chipPhrase(t, deed));
  const show = () => openStory(t, ownStory(t), { choice, side: t.state.person });
  const words = phrase(t, "mistake", turn, chosen, wiser, Math.round(cost));
  return button(`mistake ${choice}`, words, show, { class: "mistake" });
}

function lossPanel(t, { deals, losses }) {
  const title = say(t, "loss", deals);
  const row = ({ mean, ci95 }, seat) => [
    who(t, seat),
    plain(Math.round(mean)),
    `± ${Math.ceil(ci95)}`,
  ];
  return panel(title, grid("losses", title, null, losses.map(row)), aside(say(t, "lossNote")));
}

// The figures are rounded before they are subtracted, so that what is shown adds up.
function debrief(t, review) {
  const { score, mistakes } = review;
  const loss = Math.round(review.loss);
  const skill = Math.round(review.skill);
  const rest = mistakes.reduce((left, { cost }) => left - Math.round(cost), loss);
  const parts = [skill, score - skill].map((part) => h("b", {}, signed(part)));
  return [
    panel(
      say(t, "howYouPlayed"),
      h("p", { class: "split" }, phrase(t, "split", signed(score), ...parts)),
      aside(say(t, "skillNote", plain(loss), plain(loss + skill))),
      mistakes.map((mistake) => mistakeButton(t, mistake)),
      aside(mistakes.length ? say(t, "otherMoves", plain(rest)) : say(t, "noMistake")),
      Math.min(rest, loss + skill) < 0 && aside(say(t, "belowZero")),
    ),
    review.deals > 0 && lossPanel(t, review),
  ];
}

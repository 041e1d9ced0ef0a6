// The score sheets of every sitting, and going on with an earlier one.

const OPEN_SHEETS = 3; // Older sittings are folded.

function resume(t, sitting) {
  const { dialog } = t.el;
  const goOn = () => {
    dialog.close();
    change(t, { do: "resume", sitting });
  };
  if (!isUnderWay(t.state)) return goOn();
  showDialog(t, "leaveDeal", () => [
    h("p", {}, say(t, "leaveNote")),
    h(
      "footer",
      {},
      action(t, "stay", () => dialog.close(), { class: "primary" }),
      action(t, "leave", goOn),
    ),
  ]);
}

function sheetGrid(t, sheet) {
  const replay = (game) => () => {
    t.el.dialog.close();
    openStory(t, { do: "replay", shelf: sheet.id, game });
  };
  const row = ({ scores, practice }, index) => {
    const name = listed(t, say(t, "deal", index + 1), practice && say(t, "practice"));
    return [
      button(`deal ${sheet.id} ${index}`, name, replay(index + 1)),
      ...scores.map((score) => h(practice ? "s" : "span", {}, signed(score))),
    ];
  };
  const total = [say(t, "totals"), ...sheet.totals.map((each) => h("b", {}, signed(each)))];
  const head = ["", ...sheet.totals.map((_, seat) => who(t, seat, true, sheet))];
  return grid("sheet", say(t, "scores"), head, [...sheet.deals.map(row), total]);
}

function earlierSheet(t, sheet, place) {
  const [key, blank] = sheet.way_back ?? [];
  return h(
    "details",
    { class: "earlier", open: place < OPEN_SHEETS && "" },
    h("summary", {}, say(t, "sitting", ...sheet.summary)),
    sheetGrid(t, sheet),
    key
      ? h("p", {}, phrase(t, key, h("code", {}, blank)))
      : action(t, "resume", () => resume(t, sheet.id)),
  );
}

async function scoresDialog(t) {
  const { scores } = await ask(t, { do: "scores" });
  if (!scores) return;
  const inPlay = scores.find((sheet) => sheet.in_play);
  const earlier = scores.filter((sheet) => !sheet.in_play);
  showDialog(t, "scores", () => [
    h("p", {}, say(t, scores.length ? "sheetNote" : "noDeals")),
    inPlay && sheetGrid(t, inPlay),
    earlier.length > 0 && h("h3", {}, say(t, "earlierSittings")),
    earlier.map((sheet, place) => earlierSheet(t, sheet, place)),
    aside(t.state.file ? say(t, "keptIn", t.state.file) : say(t, "notKept")),
  ]);
}

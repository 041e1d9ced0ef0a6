// The score sheets of every sitting, and going on with an earlier one.

const OPEN_SHEETS = 3; // Older sittings are folded.

// Go on with an earlier sitting. If that would drop a deal that is under way, ask first.
function resumeSitting(ui, sitting) {
  const { dialog } = ui.el;
  const goOn = () => {
    dialog.close();
    sendChange(ui, { do: "resume", sitting });
  };
  if (!isUnderWay(ui.state)) return goOn();
  showDialog(ui, "leaveDeal", () => [
    h("p", {}, say(ui, "leaveNote")),
    h(
      "footer",
      {},
      actionButton(ui, "stay", () => dialog.close(), { class: "primary" }),
      actionButton(ui, "leave", goOn),
    ),
  ]);
}

// A sitting's scores: a row for each deal, which opens its replay, and the totals.
function sheetGrid(ui, sheet) {
  const replay = (game) => () => {
    ui.el.dialog.close();
    openReplay(ui, { do: "replay", shelf: sheet.id, game });
  };
  const row = ({ scores, practice }, index) => {
    const name = commaList(ui, say(ui, "deal", index + 1), practice && say(ui, "practice"));
    return [
      button(`deal ${sheet.id} ${index}`, name, replay(index + 1)),
      ...scores.map((score) => h(practice ? "s" : "span", {}, signed(score))),
    ];
  };
  const total = [say(ui, "totals"), ...sheet.totals.map((each) => h("b", {}, signed(each)))];
  const head = ["", ...sheet.totals.map((_, seat) => seatTag(ui, seat, true, sheet))];
  return dataTable("sheet", say(ui, "scores"), head, [...sheet.deals.map(row), total]);
}

// A sitting that is not in play, with a button to go on with it. If its opponents are not at this
// table, it has the advice in `way_back` instead.
function earlierSheet(ui, sheet, place) {
  const [key, blank] = sheet.way_back ?? [];
  return h(
    "details",
    { class: "earlier", open: place < OPEN_SHEETS && "" },
    h("summary", {}, say(ui, "sitting", ...sheet.summary)),
    sheetGrid(ui, sheet),
    key
      ? h("p", {}, phrase(ui, key, h("code", {}, blank)))
      : actionButton(ui, "resume", () => resumeSitting(ui, sheet.id)),
  );
}

async function scoresDialog(ui) {
  const { scores } = await ask(ui, { do: "scores" });
  if (!scores) return;
  const inPlay = scores.find((sheet) => sheet.in_play);
  const earlier = scores.filter((sheet) => !sheet.in_play);
  showDialog(ui, "scores", () => [
    h("p", {}, say(ui, scores.length ? "sheetNote" : "noDeals")),
    inPlay && sheetGrid(ui, inPlay),
    earlier.length > 0 && h("h3", {}, say(ui, "earlierSittings")),
    earlier.map((sheet, place) => earlierSheet(ui, sheet, place)),
    footnote(ui.state.file ? say(ui, "keptIn", ui.state.file) : say(ui, "notKept")),
  ]);
}

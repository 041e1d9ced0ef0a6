// The dialogs: a new game, the score sheet and the menu.

function showDialog(t, title, content) {
  const { dialog } = t.el;
  const redraw = () =>
    keepingFocus(t, () => {
      const close = button("close", say(t, "close"), () => dialog.close());
      dialog.setAttribute("aria-label", say(t, title));
      fill(dialog, h("header", {}, h("h2", {}, say(t, title)), close), content(redraw));
    });
  redraw();
  dialog.showModal();
  dialog.scrollTop = 0;
}

const namedChoices = (t, setting, values) =>
  values.map((value) => [value, choiceName(t, setting, value)]);

const levelOf = (t, name) => (`level=${name}` in WORDS ? say(t, `level=${name}`) : null);

function newGameDialog(t) {
  const { options, seated } = t.state;
  const agents = [0, 1, 2, 3].map((seat) => seated[seat - 1] ?? seated[0]);
  const draft = { rules: { ...t.state.rules }, lead: t.state.lead };
  const names = options.agents.map((name) => [
    name,
    levelOf(t, name) ? say(t, "alias", levelOf(t, name), name) : name,
  ]);
  const finish = (action) => () => {
    t.el.dialog.close();
    action(agents.slice(0, draft.rules.players));
  };
  const [houseRules, watching] = [h("details", {}), h("details", {})]; // Made once, to stay open.
  showDialog(t, "newGame", (redraw) => {
    const ruleField = (rule) =>
      select(
        rule,
        ruleName(t, rule),
        namedChoices(t, rule, options.rules[rule]),
        draft.rules[rule],
        (value) => {
          draft.rules[rule] = value;
          if (rule === "players") redraw();
        },
      );
    const agentField = (seat, label) => [
      select(`agent ${seat}`, label, names, agents[seat], (name) => {
        agents[seat] = name;
        redraw();
      }),
      aside(say(t, levelOf(t, agents[seat]) ? `agent=${agents[seat]}` : "guest")),
    ];
    const opponents = agents
      .slice(1, draft.rules.players)
      .map((_, index) => agentField(index + 1, say(t, "opponent", index + 1)));
    const leads = select(
      "lead",
      say(t, "lead"),
      namedChoices(t, "lead", options.leads),
      draft.lead,
      (lead) => (draft.lead = lead),
    );
    const others = Object.keys(options.rules).filter((rule) => rule !== "players");
    fill(houseRules, h("summary", {}, say(t, "houseRules")), others.map(ruleField));
    const sit = finish(([, ...rest]) => change(t, { do: "sit", agents: rest, ...draft }));
    const watch = finish((all) =>
      openStory(t, { do: "watch", agents: all, rules: draft.rules }, { runs: true }),
    );
    fill(
      watching,
      h("summary", {}, say(t, "watchInstead")),
      agentField(0, say(t, "watchSeat")),
      action(t, "watch", watch),
    );
    return [
      ruleField("players"),
      opponents,
      leads,
      houseRules,
      watching,
      h("footer", {}, h("p", {}, say(t, "sitNote")), action(t, "sit", sit, { class: "primary" })),
    ];
  });
}

async function scoresDialog(t) {
  const { scores } = await ask(t, { do: "scores" });
  if (!scores) return;
  const leaving = (then) => () => (t.el.dialog.close(), then());
  const sheet = (sitting, place) => {
    const before = scores.slice(0, place).flatMap(({ deals }) => deals).length;
    const row = ({ scores: own, practice }, index) => [
      button(
        `deal ${before + index + 1}`,
        listed(t, say(t, "deal", index + 1), practice && say(t, "practice")),
        leaving(() => openStory(t, ownStory(t, before + index + 1))),
      ),
      ...own.map((score) => h(practice ? "s" : "span", {}, signed(score))),
    ];
    const total = [say(t, "totals"), ...sitting.totals.map((each) => h("b", {}, signed(each)))];
    const head = ["", ...sitting.totals.map((_, seat) => who(t, seat, true, sitting))];
    const mayResume = t.state.earlier && place === scores.length - 1;
    return [
      (t.state.earlier || place < scores.length - 1) && h("h3", {}, say(t, "earlierSitting")),
      grid("sheet", say(t, "scores"), head, [...sitting.deals.map(row), total]),
      mayResume &&
        action(
          t,
          "resume",
          leaving(() => change(t, { do: "resume" })),
        ),
    ];
  };
  showDialog(t, "scores", () => [
    h("p", {}, say(t, scores.length ? "sheetNote" : "noDeals")),
    scores.map(sheet).reverse(),
    aside(t.state.file ? say(t, "keptIn", t.state.file) : say(t, "notKept")),
  ]);
}

async function download(t) {
  const { records } = await ask(t, { do: "download" });
  if (!records) return;
  const address = URL.createObjectURL(new Blob([records], { type: "application/x-ndjson" }));
  h("a", { href: address, download: "redpoint-games.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function openFile(t, file) {
  const largest = t.state.options.largest_file;
  t.el.dialog.close();
  if (file.size > largest) return warn(t, say(t, "tooLarge", largest / 1e6));
  const reader = new FileReader();
  reader.onload = () => openStory(t, { do: "open", file: `${reader.result}`.split(",")[1] ?? "" });
  reader.readAsDataURL(file);
}

function menuDialog(t) {
  showDialog(t, "menu", (redraw) => {
    const field = (name, label, choices) =>
      select(name, say(t, label), choices, t.prefs[name], (value) => {
        prefer(t, name, value);
        redraw();
      });
    const picked = (event) => event.target.files.length && openFile(t, event.target.files[0]);
    return [
      field("lang", "language", Object.entries(LANGUAGES)),
      field("theme", "theme", namedChoices(t, "theme", ["auto", "light", "dark"])),
      field("speed", "speed", namedChoices(t, "speed", Object.keys(PACES))),
      t.state && [
        h(
          "label",
          {},
          h("span", {}, say(t, "open")),
          h("input", { type: "file", onchange: picked }),
        ),
        button("download", say(t, "download", t.state.finished), () => download(t), {
          disabled: !t.state.finished && "",
        }),
      ],
      aside(say(t, t.mode === playing ? "playKeys" : "replayKeys")),
    ];
  });
}

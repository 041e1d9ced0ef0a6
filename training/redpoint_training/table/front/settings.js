// The dialogs: a new game, the menu, and an error's text.

const FIRST_OPPONENT = "greedy"; // It plays sensibly, and a newcomer can beat it.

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

function textDialog(t, title, text) {
  showDialog(t, title, () => h("pre", { class: "fault", tabindex: 0, lang: "en" }, text));
}

const namedChoices = (t, setting, values) =>
  values.map((value) => [value, choiceName(t, setting, value)]);

const levelOf = (t, name) => (`level=${name}` in WORDS ? say(t, `level=${name}`) : null);

function newGameDialog(t) {
  const { options, first_visit } = t.state;
  const seated = first_visit ? [FIRST_OPPONENT] : t.state.seated;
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

// The person's own games, or the one that was watched on a shelf.
async function download(t, name, shelf) {
  const { records } = await ask(t, { do: "download", shelf });
  if (!records) return;
  const address = URL.createObjectURL(new Blob([records], { type: "application/x-ndjson" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function openFile(t, file) {
  const largest = t.state.options.largest_file;
  t.el.dialog.close();
  if (file.size > largest) return warn(t, "tooLarge", largest / 1e6);
  const reader = new FileReader();
  reader.onload = () => openStory(t, { do: "open", file: `${reader.result}`.split(",")[1] ?? "" });
  reader.onerror = () => warn(t, "unreadable");
  reader.readAsDataURL(file);
}

function menuDialog(t) {
  showDialog(t, "menu", (redraw) => {
    const field = (name, label, choices) =>
      select(name, say(t, label), choices, t.prefs[name], (value) => {
        prefer(t, name, value);
        redraw();
      });
    const downloadAll = () => download(t, "redpoint-games.jsonl");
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
        button("download", say(t, "download", t.state.finished), downloadAll, {
          disabled: !t.state.finished && "",
        }),
      ],
      aside(say(t, t.mode === playing ? "playKeys" : "replayKeys")),
    ];
  });
}

// The two dialogs: a new game, and the menu.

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
}

const namedChoices = (t, setting, values) =>
  values.map((value) => [value, choiceName(t, setting, value)]);

function newGameDialog(t) {
  const { options, seated } = t.state;
  const offered = (name) => (options.agents.includes(name) ? name : options.agents[0]);
  const agents = [0, 1, 2, 3].map((seat) => offered(seated[seat - 1] ?? seated[0]));
  const draft = { rules: { ...t.state.rules }, lead: t.state.lead };
  const names = options.agents.map((name) => [name, name]);
  const agentField = (seat, label) =>
    select(`agent ${seat}`, label, names, agents[seat], (name) => (agents[seat] = name));
  const finish = (action) => () => {
    t.el.dialog.close();
    action(agents.slice(0, draft.rules.players));
  };
  const houseRules = h("details", {}); // Made once, so that it stays open.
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
    return [
      ruleField("players"),
      opponents,
      leads,
      houseRules,
      button(
        "sit",
        say(t, "sit"),
        finish(([, ...rest]) => change(t, { do: "sit", agents: rest, ...draft })),
        { class: "primary" },
      ),
      aside(say(t, "sitNote")),
      agentField(0, say(t, "watchSeat")),
      button(
        "watch",
        say(t, "watch"),
        finish((all) =>
          openStory(t, { do: "watch", agents: all, rules: draft.rules }, { runs: true }),
        ),
      ),
    ];
  });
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
  reader.onload = () => openStory(t, { do: "open", file: reader.result.split(",")[1] ?? "" });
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
      aside(say(t, "howTo")),
      aside(say(t, t.mode === playing ? "playKeys" : "replayKeys")),
    ];
  });
}

// The dialogs: a new game, the menu, and an error's text.

const FIRST_OPPONENT = "greedy"; // It plays sensibly, and a newcomer can beat it.
const DOWNLOAD_LIFETIME = 60000; // Milliseconds for which a download's content is kept.
const BYTES_IN_A_MEGABYTE = 1e6;

// Open the dialog. `title` is a phrase's key, and `content(redraw)` gives the parts under it.
function showDialog(ui, title, content) {
  const { dialog } = ui.el;
  const redraw = () =>
    keepingFocus(ui, () => {
      const close = button("close", say(ui, "close"), () => dialog.close());
      dialog.setAttribute("aria-label", say(ui, title));
      setChildren(dialog, h("header", {}, h("h2", {}, say(ui, title)), close), content(redraw));
    });
  redraw();
  dialog.showModal();
  dialog.scrollTop = 0;
}

// Show some English text as it is, such as a traceback.
function textDialog(ui, title, text) {
  showDialog(ui, title, () => h("pre", { class: "fault", tabindex: 0, lang: "en" }, text));
}

const namedChoices = (ui, setting, values) =>
  values.map((value) => [value, choiceName(ui, setting, value)]);

// How hard a built-in bot is, in words; or null for any other agent.
const levelOf = (ui, name) => (`level=${name}` in WORDS ? say(ui, `level=${name}`) : null);

// Choose opponents and rules, and then sit down with them or watch them.
function newGameDialog(ui) {
  const { options, first_visit } = ui.state;
  const seated = first_visit ? [FIRST_OPPONENT] : ui.state.seated;
  // One for every seat that a game can have. Seat 0's plays only in a game that is watched.
  const agents = [0, 1, 2, 3].map((seat) => seated[seat - 1] ?? seated[0]);
  const draft = { rules: { ...ui.state.rules }, lead: ui.state.lead };
  const names = options.agents.map((name) => [
    name,
    levelOf(ui, name) ? say(ui, "alias", levelOf(ui, name), name) : name,
  ]);
  // A handler that closes the dialog, and passes the chosen agents on.
  const finish = (action) => () => {
    ui.el.dialog.close();
    action(agents.slice(0, draft.rules.players));
  };
  // These two are made once, so that they stay open over a redraw.
  const houseRules = h("details", {});
  const watching = h("details", {});
  showDialog(ui, "newGame", (redraw) => {
    const ruleField = (rule) =>
      dropDown(
        rule,
        ruleName(ui, rule),
        namedChoices(ui, rule, options.rules[rule]),
        draft.rules[rule],
        (value) => {
          draft.rules[rule] = value;
          if (rule === "players") redraw();
        },
      );
    const agentField = (seat, label) => [
      dropDown(`agent ${seat}`, label, names, agents[seat], (name) => {
        agents[seat] = name;
        redraw();
      }),
      footnote(say(ui, levelOf(ui, agents[seat]) ? `agent=${agents[seat]}` : "guest")),
    ];
    const opponents = agents
      .slice(1, draft.rules.players)
      .map((_, index) => agentField(index + 1, say(ui, "opponent", index + 1)));
    const leads = dropDown(
      "lead",
      say(ui, "lead"),
      namedChoices(ui, "lead", options.leads),
      draft.lead,
      (lead) => (draft.lead = lead),
    );
    const others = Object.keys(options.rules).filter((rule) => rule !== "players");
    setChildren(houseRules, h("summary", {}, say(ui, "houseRules")), others.map(ruleField));
    const sit = finish(([, ...rest]) => sendChange(ui, { do: "sit", agents: rest, ...draft }));
    const watch = finish((all) =>
      openReplay(ui, { do: "watch", agents: all, rules: draft.rules }, { runs: true }),
    );
    setChildren(
      watching,
      h("summary", {}, say(ui, "watchInstead")),
      agentField(0, say(ui, "watchSeat")),
      actionButton(ui, "watch", watch),
    );
    return [
      ruleField("players"),
      opponents,
      leads,
      houseRules,
      watching,
      h(
        "footer",
        {},
        h("p", {}, say(ui, "sitNote")),
        actionButton(ui, "sit", sit, { class: "primary" }),
      ),
    ];
  });
}

// Save records as a file: the watched game on `shelf`, or else all the person's own.
async function download(ui, name, shelf) {
  const { records } = await ask(ui, { do: "download", shelf });
  if (!records) return;
  const address = URL.createObjectURL(new Blob([records], { type: "application/x-ndjson" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), DOWNLOAD_LIFETIME);
}

// Send a file of records to the backend, and replay its first game.
function openFile(ui, file) {
  const largest = ui.state.options.largest_file;
  ui.el.dialog.close();
  if (file.size > largest) return warn(ui, "tooLarge", largest / BYTES_IN_A_MEGABYTE);
  const reader = new FileReader();
  const base64 = () => `${reader.result}`.split(",")[1] ?? ""; // It follows a data URL's comma.
  reader.onload = () => openReplay(ui, { do: "open", file: base64() });
  reader.onerror = () => warn(ui, "unreadable");
  reader.readAsDataURL(file);
}

// The preferences, and opening and downloading records.
function menuDialog(ui) {
  showDialog(ui, "menu", (redraw) => {
    const field = (name, label, choices) =>
      dropDown(name, say(ui, label), choices, ui.prefs[name], (value) => {
        setPreference(ui, name, value);
        redraw();
      });
    const downloadAll = () => download(ui, "redpoint-games.jsonl");
    const picked = (event) => event.target.files.length && openFile(ui, event.target.files[0]);
    return [
      field("lang", "language", Object.entries(LANGUAGES)),
      field("theme", "theme", namedChoices(ui, "theme", ["auto", "light", "dark"])),
      field("speed", "speed", namedChoices(ui, "speed", Object.keys(FLIGHT_TIMES))),
      ui.state && [
        h(
          "label",
          {},
          h("span", {}, say(ui, "open")),
          h("input", { type: "file", onchange: picked }),
        ),
        button("download", say(ui, "download", ui.state.finished), downloadAll, {
          disabled: !ui.state.finished && "",
        }),
      ],
      footnote(say(ui, ui.mode === playing ? "playKeys" : "replayKeys")),
    ];
  });
}

// Puts a table into an element. `send(message)` promises the host's reply; a replay has none.

const STORED = "redpoint-table";

// `where` is "localStorage" or "sessionStorage". A browser may refuse them to a file or a frame.
function stored(where) {
  try {
    return JSON.parse(globalThis[where].getItem(STORED) ?? "{}");
  } catch {
    return {};
  }
}

function store(where, value) {
  try {
    globalThis[where].setItem(STORED, JSON.stringify(value));
  } catch {}
}

// A language that is chosen at a table outranks the one that this table was started with.
function prefer(t, name, value) {
  const changed = { [name]: value, ...(name === "lang" && { langChosenAt: t.id }) };
  Object.assign(t.prefs, changed);
  store("localStorage", { ...stored("localStorage"), ...changed });
  draw(t);
}

// Whoever mounted the table keeps a replay's place, so that a reload comes back to it.
function remember(t) {
  const { shelf, number: game } = t.deal;
  const choice = choiceSteps(t.deal).filter((step) => step < t.step).length;
  t.keepPlace(t.mode === replaying ? { shelf, game, step: t.step, choice, side: t.side } : null);
}

function keepingFocus(t, redraw) {
  const key = t.root.activeElement?.dataset.key;
  const hadFocus = Boolean(t.root.activeElement);
  redraw();
  if (hadFocus && !t.root.activeElement)
    (t.root.querySelector(`[data-key="${key}"]`) ?? t.el.app).focus({ preventScroll: true });
}

function drawTop(t) {
  const { player, turn } = frameOf(t);
  const about = [
    t.mode.about(t),
    t.deal.practice && say(t, "practice"),
    player !== null && say(t, "turn", turn + 1, t.deal.turns),
  ];
  refresh(
    t.el.top,
    h("div", {}, h("h1", {}, say(t, "title")), h("p", {}, listed(t, about))),
    t.state && t.mode === replaying && action(t, "back", () => leaveStory(t), { class: "primary" }),
    action(t, "help", () => helpDialog(t)),
    t.state && action(t, "scores", () => scoresDialog(t)),
    t.mode === playing && action(t, "newGame", () => newGameDialog(t)),
    action(t, "menu", () => menuDialog(t)),
  );
}

function draw(t) {
  const { app, caption, actions, side, steps } = t.el;
  Object.assign(app, { lang: t.prefs.lang, ariaBusy: String(t.isMoving) });
  app.style.colorScheme = t.prefs.theme === "auto" ? "" : t.prefs.theme;
  if (t.isPage) [document.title, document.documentElement.lang] = [say(t, "title"), t.prefs.lang];
  keepingFocus(t, () => {
    drawTop(t);
    drawNotices(t);
    drawFelt(t);
    refresh(caption, t.mode.caption(t));
    refresh(actions, t.mode.actions(t));
    refresh(side, t.mode.panels(t));
    steps.hidden = !app.classList.toggle("replaying", t.mode === replaying);
    if (!steps.hidden) drawSteps(t);
  });
}

function skeleton(t) {
  const part = (name, tag, attributes, ...children) =>
    (t.el[name] = h(tag, { class: name, ...attributes }, children));
  const figures = new DOMParser().parseFromString(`<svg>${ART}</svg>`, "text/html").body.firstChild;
  const art = h("div", { class: "art", "aria-hidden": "true" }, figures);
  const slider = part("slider", "input", {
    type: "range",
    min: 0,
    autocomplete: "off",
    oninput: () => goTo(t, slider.valueAsNumber),
  });
  const felt = part(
    "felt",
    "div",
    {},
    part("others", "div", {}),
    part("centre", "div", {}),
    part("caption", "div", { role: "status" }),
    part("own", "div", {}),
  );
  return part(
    "app",
    "div",
    { tabindex: -1, "data-page": t.isPage && "" },
    art,
    part("top", "header", {}),
    part("alert", "div", { role: "alert" }),
    part("offer", "div", {}),
    h("main", {}, felt, part("actions", "div", {}), part("side", "aside", { tabindex: 0 })),
    part(
      "steps",
      "nav",
      {},
      part("before", "span", {}),
      h("span", { class: "track" }, part("ticks", "span", {}), slider),
      part("after", "span", {}),
    ),
    part("dialog", "dialog", {}),
  );
}

function listenTo(t) {
  const onKey = (event) => {
    const isPress = event.key === "Enter" || event.key === " ";
    const isOthers = event.altKey || event.ctrlKey || event.metaKey || (isPress && event.shiftKey);
    t.usesKeys = true;
    if (isOthers || (event.key === "Escape" && !t.el.dialog.open)) return;
    event.stopPropagation(); // To a notebook, a plain key is a command.
    const isOurs = !t.el.dialog.open && t.mode?.onKey(t, event.key, event.repeat);
    if (isOurs || (isPress && event.repeat)) event.preventDefault();
  };
  (t.isPage ? document : t.el.app).addEventListener("keydown", onKey);
  t.el.app.addEventListener("pointerdown", (event) =>
    Object.assign(t, { usesKeys: false, pointer: event.pointerType }),
  );
}

// The table is empty until it is handed a state or a story.
function mount(host, { id, lang, send, isPage, keepPlace }) {
  const usual = {
    lang: navigator.language.startsWith("zh") ? "zh-TW" : "en",
    theme: "auto",
    speed: "normal",
  };
  const prefs = { ...usual, ...stored("localStorage") };
  if (lang && prefs.langChosenAt !== id) prefs.lang = lang;
  const root = host.attachShadow({ mode: "open" });
  const t = { root, el: {}, id, prefs, send, isPage, keepPlace, motion: 0, tools: new Set() };
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(skeleton(t));
  listenTo(t);
  return t;
}

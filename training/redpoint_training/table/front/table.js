// Puts a table into an element. `send(message)` promises the host's reply; a replay has none.

const STORED = "redpoint-table";

function storedPrefs() {
  try {
    return JSON.parse(localStorage.getItem(STORED)) ?? {};
  } catch {
    return {}; // A browser may refuse storage to a file or a frame.
  }
}

function prefer(t, name, value) {
  t.prefs[name] = value;
  try {
    localStorage.setItem(STORED, JSON.stringify({ ...storedPrefs(), [name]: value }));
  } catch {} // Then it holds until the page is closed.
  draw(t);
}

// A page keeps a replay's place in its address, so that a reload comes back to it.
function remember(t) {
  const place =
    t.mode === replaying ? `#step=${t.step}&side=${t.side ?? "all"}` : location.pathname;
  try {
    if (t.isPage) history.replaceState(null, "", place);
  } catch {} // Browsers limit how often.
}

const warn = (t, text) => fill(t.el.alert, text);

async function ask(t, message) {
  const reply = await t.send(message).catch(() => ({ error: say(t, "offline") }));
  warn(t, reply.error);
  return reply;
}

function keepingFocus(t, redraw) {
  const key = t.root.activeElement?.dataset.key;
  const hadFocus = Boolean(t.root.activeElement);
  redraw();
  if (hadFocus && !t.root.activeElement)
    (t.root.querySelector(`[data-key="${key}"]`) ?? t.el.app).focus({ preventScroll: true });
}

function draw(t) {
  const { app, top, caption, actions, side, steps } = t.el;
  const frame = frameOf(t);
  const turn = frame.player !== null && say(t, "turn", frame.turn + 1, t.deal.turns);
  Object.assign(app, { lang: t.prefs.lang, ariaBusy: String(t.isMoving) });
  app.style.colorScheme = t.prefs.theme === "auto" ? "light dark" : t.prefs.theme;
  if (t.isPage) [document.title, document.documentElement.lang] = [say(t, "title"), t.prefs.lang];
  keepingFocus(t, () => {
    refresh(
      top,
      h("div", {}, h("h1", {}, say(t, "title")), h("p", {}, listed(t, t.mode.about(t), turn))),
      t.state && button("newGame", say(t, "newGame"), () => newGameDialog(t)),
      button("menu", say(t, "menu"), () => menuDialog(t)),
    );
    drawFelt(t);
    refresh(caption, t.mode.caption(t));
    refresh(actions, t.mode.actions(t));
    fill(side, t.mode.panels(t));
    steps.hidden = !app.classList.toggle("replaying", t.mode === replaying);
    if (!steps.hidden) drawSteps(t);
  });
}

function skeleton(t) {
  const part = (name, tag, attributes, ...children) =>
    (t.el[name] = h(tag, { class: name, ...attributes }, children));
  const art = h("div", { class: "art", "aria-hidden": "true" });
  art.innerHTML = `<svg>${ART}</svg>`;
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
    part("alert", "p", { role: "alert" }),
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
    t.usesKeys = true;
    const isTaken = event.altKey || event.ctrlKey || event.metaKey || t.el.dialog.open;
    if (t.mode && !isTaken && t.mode.onKey(t, event.key)) event.preventDefault();
  };
  (t.isPage ? document : t.el.app).addEventListener("keydown", onKey);
  t.el.app.addEventListener("pointerdown", (event) =>
    Object.assign(t, { usesKeys: false, pointer: event.pointerType }),
  );
  // Another tab may have played on.
  const catchUp = async () => {
    const { state } = t.mode === playing && isSettled(t) ? await ask(t, { do: "state" }) : {};
    if (state && state.version !== t.state.version && isSettled(t)) adopt(t, state, false);
  };
  if (t.isPage && t.send) addEventListener("focus", catchUp);
}

async function mount(host, { story, send, lang, isPage }) {
  const usual = {
    lang: navigator.language.startsWith("zh") ? "zh-TW" : "en",
    theme: "auto",
    speed: "normal",
  };
  const prefs = { ...usual, ...storedPrefs(), ...(lang && { lang }) };
  const t = {
    root: host.attachShadow({ mode: "open" }),
    el: {},
    prefs,
    send,
    isPage,
    motion: 0,
    tools: new Set(),
  };
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  t.root.adoptedStyleSheets = [sheet];
  t.root.append(skeleton(t));
  listenTo(t);
  const place = Object.fromEntries(new URLSearchParams(isPage ? location.hash.slice(1) : ""));
  if (story) return showStory(t, story, place);
  const { state } = await ask(t, { do: "state" });
  const earlier = place.step && (await ask(t, { do: "replay", again: true })).story;
  if (earlier) {
    t.state = state;
    showStory(t, earlier, place);
  } else if (state) adopt(t, state, state.version === 1);
}

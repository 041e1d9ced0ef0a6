// Mounting a table in an element, and drawing it. Start here.
//
// The scripts in this folder are joined into one module, so each may use what another defines.
// page.js or widget.js comes last, and calls `mount`. Nearly every function takes `ui`, the one
// object that holds all of a mounted table:
//
//   root, el    its shadow root, and its fixed elements by name
//   id          what tells it from other tables, in the stored preferences
//   isPage      whether it is a whole page, and not in a notebook
//   send        sends a message to the backend, and promises the reply
//   keepPlace   is told where a replay stands
//   prefs       the person's preferences
//   state       the backend's latest state. A replay without a backend has none
//   deal        what is on show: that state, or a game to replay
//   step        which of the deal's `frames` is on show
//   side        the seat whose hand is open, or null for all
//   mode        `playing` or `replaying`
//   motion      a counter. Raising it stops any animation that began before
//   isMoving    whether frames are being played out
//   isSending   whether a change is waiting for its reply
//   tools       the names of the panels that are turned on
//   answers     the hint, the beliefs and the review of this state, as far as they were asked for
//   selected    the card that a finger has tapped once
//   pointer     what last pressed, such as "touch"; and `usesKeys`, whether a key came after that
//   trouble, warning, unkept   what the alert may have to say
//
// A mode is an object of functions. `about`, `caption`, `actions` and `panels` fill those places,
// and `onKey` takes a key. It may also have `controls` for the cards, and a `total` for each seat.

// Tell whoever mounted the table where a replay stands, so that a reload comes back to it.
function reportPlace(ui) {
  const { shelf, number: game } = ui.deal;
  const choice = choiceSteps(ui.deal).filter((step) => step < ui.step).length;
  const place = { shelf, game, step: ui.step, choice, side: ui.side };
  ui.keepPlace(ui.mode === replaying ? place : null);
}

// Redraw, and give the focus back to the control that had it, even if that was replaced.
function keepingFocus(ui, redraw) {
  const key = ui.root.activeElement?.dataset.key;
  const hadFocus = Boolean(ui.root.activeElement);
  redraw();
  if (hadFocus && !ui.root.activeElement)
    (ui.root.querySelector(`[data-key="${key}"]`) ?? ui.el.app).focus({ preventScroll: true });
}

// The title, the turn and the buttons above the felt.
function drawTop(ui) {
  const { player, turn } = currentFrame(ui);
  const about = [
    ui.mode.about(ui),
    ui.deal.practice && say(ui, "practice"),
    player !== null && say(ui, "turn", turn + 1, ui.deal.turns),
  ];
  updateChildren(
    ui.el.top,
    h("div", {}, h("h1", {}, say(ui, "title")), h("p", {}, commaList(ui, about))),
    ui.state &&
      ui.mode === replaying &&
      actionButton(ui, "back", () => leaveReplay(ui), { class: "primary" }),
    actionButton(ui, "help", () => helpDialog(ui)),
    ui.state && actionButton(ui, "scores", () => scoresDialog(ui)),
    ui.mode === playing && actionButton(ui, "newGame", () => newGameDialog(ui)),
    actionButton(ui, "menu", () => menuDialog(ui)),
  );
}

// Bring the whole table up to date with `ui`.
function draw(ui) {
  const { app, caption, actions, side, steps } = ui.el;
  Object.assign(app, { lang: ui.prefs.lang, ariaBusy: String(ui.isMoving) });
  app.style.colorScheme = ui.prefs.theme === "auto" ? "" : ui.prefs.theme;
  if (ui.isPage) {
    document.title = say(ui, "title");
    document.documentElement.lang = ui.prefs.lang;
  }
  keepingFocus(ui, () => {
    drawTop(ui);
    drawNotices(ui);
    drawFelt(ui);
    updateChildren(caption, ui.mode.caption(ui));
    updateChildren(actions, ui.mode.actions(ui));
    updateChildren(side, ui.mode.panels(ui));
    const isReplay = ui.mode === replaying;
    app.classList.toggle("replaying", isReplay);
    steps.hidden = !isReplay;
    if (!steps.hidden) drawSteps(ui);
  });
}

// Make the elements that are never replaced. Each goes into `ui.el` under its class's name.
function buildSkeleton(ui) {
  const part = (name, tag, attributes, ...children) =>
    (ui.el[name] = h(tag, { class: name, ...attributes }, children));
  const figures = new DOMParser().parseFromString(`<svg>${ART}</svg>`, "text/html").body.firstChild;
  const art = h("div", { class: "art", "aria-hidden": "true" }, figures);
  const slider = part("slider", "input", {
    type: "range",
    min: 0,
    autocomplete: "off",
    oninput: () => goToStep(ui, slider.valueAsNumber),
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
    { tabindex: -1, "data-page": ui.isPage && "" },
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

// Pass the keys to the mode, and keep track of whether the person last used keys or a pointer.
function listenTo(ui) {
  const onKey = (event) => {
    const pressesButton = event.key === "Enter" || event.key === " ";
    const isOuterShortcut =
      event.altKey || event.ctrlKey || event.metaKey || (pressesButton && event.shiftKey);
    ui.usesKeys = true;
    if (isOuterShortcut || (event.key === "Escape" && !ui.el.dialog.open)) return;
    event.stopPropagation(); // To a notebook, a plain key is a command.
    const wasHandled = !ui.el.dialog.open && ui.mode?.onKey(ui, event.key, event.repeat);
    if (wasHandled || (pressesButton && event.repeat)) event.preventDefault();
  };
  (ui.isPage ? document : ui.el.app).addEventListener("keydown", onKey);
  ui.el.app.addEventListener("pointerdown", (event) =>
    Object.assign(ui, { usesKeys: false, pointer: event.pointerType }),
  );
}

// Put a table into an element, and return its `ui`. It is empty until `showState` or `showReplay`.
function mount(host, { id, lang, send, isPage, keepPlace }) {
  const usual = {
    lang: navigator.language.startsWith("zh") ? "zh-TW" : "en",
    theme: "auto",
    speed: "normal",
  };
  const prefs = { ...usual, ...loadStored("localStorage") };
  if (lang && prefs.langChosenAt !== id) prefs.lang = lang;
  const root = host.attachShadow({ mode: "open" });
  const ui = { root, el: {}, id, prefs, send, isPage, keepPlace, motion: 0, tools: new Set() };
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(buildSkeleton(ui));
  listenTo(ui);
  return ui;
}

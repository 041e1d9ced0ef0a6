// Mounts the table in a notebook, where messages go to the kernel.

const MID_GREY = 128;
const CHECK_INTERVAL = 500; // Milliseconds between looks at the theme and the kernel.

// Take the notebook's colours. Light text round the widget means a dark notebook, whichever program
// shows it.
function followTheme(host) {
  const red = Number(getComputedStyle(host).color.match(/[\d.]+/)?.[0] ?? 0);
  host.style.colorScheme = red > MID_GREY ? "dark" : "light";
}

// Replace the still picture in the notebook. One that was reopened has forgotten which output the
// kernel's updates are for, but JupyterLab lets a widget find it.
function updateSavedPicture(model, id) {
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    const place = outputs?.toJSON().findIndex((each) => `${each.data?.["text/html"]}`.includes(id));
    const still = { output_type: "display_data", data: model.get("still"), metadata: {} };
    if (place >= 0) outputs.set(place, still);
  }
}

// Whether nothing can answer this widget any more. One that comes from a saved state is marked so.
// After a restart, JupyterLab's kernel has lost the widget's channel. Elsewhere, that shows when a
// message cannot be sent.
function hasLostKernel(ui, model, channel) {
  const isMarked = Boolean(ui.root.host.closest(".jupyter-widgets-disconnected"));
  const isClosed = model.widget_manager?.kernel?.hasComm?.(channel) === false;
  return isMarked || isClosed || ui.trouble === "runAgain";
}

// Show either the table or the still picture under it. The picture is shown while the table is
// empty, or its kernel is gone.
function choosePicture(ui, isGone, { host, hidesPicture, advice }) {
  host.hidden = isGone;
  hidesPicture.media = isGone || !ui.deal ? "not all" : "all";
  updateChildren(advice, isGone && h("p", {}, say(ui, "runAgain")));
}

// What anywidget calls for each view of the widget. It returns a function that takes the view down.
// `model` has the values of `_Widget` in widget.py.
function render({ model, el }) {
  const boot = () => JSON.parse(model.get("boot"));
  const { id, channel, lang, replay, state } = boot();
  const waiting = new Map(); // What resolves each request's promise, by the request's id.
  const send = (message) =>
    new Promise((resolve) => {
      const requestId = Math.random().toString(36);
      waiting.set(requestId, resolve);
      model.send({ id: requestId, message: JSON.stringify(message) });
    });
  const keepPlace = (place) => {
    if (!replay) return;
    model.set("place", place);
    model.save_changes();
  };
  const host = h("div", {});
  const hidesPicture = h("style", {}, `.${id} { display: none !important; }`);
  const advice = h("div", { role: "status" });
  el.append(hidesPicture, advice, host);
  const ui = mount(host, { id, lang, send, isPage: false, keepPlace });
  const listeners = Object.entries({
    "msg:custom": ({ id: requestId, reply }) => {
      waiting.get(requestId)?.(JSON.parse(reply));
      waiting.delete(requestId);
    },
    "change:boot": () => catchUp(ui, boot().state),
    "change:still": () => updateSavedPicture(model, id),
  });
  listeners.forEach(([event, listener]) => model.on(event, listener));
  host.addEventListener("keydown", ({ key }) => {
    const cell = /** @type {HTMLElement | null} */ (host.closest("[tabindex]"));
    if (key === "Escape") cell?.focus();
  });
  const checkSurroundings = () => {
    followTheme(host);
    choosePicture(ui, hasLostKernel(ui, model, channel), { host, hidesPicture, advice });
  };
  const checkTimer = setInterval(checkSurroundings, CHECK_INTERVAL);
  requestAnimationFrame(checkSurroundings);
  const place = model.get("place");
  if (!replay) showState(ui, state);
  else if (place.game === replay.number) showReplay(ui, replay, place);
  else openReplay(ui, { do: "replay", shelf: replay.shelf, game: place.game }, place);
  return () => {
    listeners.forEach(([event, listener]) => model.off(event, listener));
    clearInterval(checkTimer);
    ui.motion++;
  };
}

export default { render };

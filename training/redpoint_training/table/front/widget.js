// Mounts the table in a notebook, where messages go to the kernel.

// Light text round the widget means a dark notebook, whichever program shows it.
function followTheme(host) {
  const red = Number(getComputedStyle(host).color.match(/[\d.]+/)?.[0] ?? 0);
  host.style.colorScheme = red > 128 ? "dark" : "light";
}

// A reopened notebook has forgotten which output the kernel's updates are for. JupyterLab lets a
// widget find the saved picture, and replace it.
function keepStill(model, id) {
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    const place = outputs?.toJSON().findIndex((each) => `${each.data?.["text/html"]}`.includes(id));
    const still = { output_type: "display_data", data: model.get("still"), metadata: {} };
    if (place >= 0) outputs.set(place, still);
  }
}

// A widget that comes from a saved state is marked so. After a restart, JupyterLab's kernel has
// lost the widget's channel. Elsewhere, that shows when a message cannot be sent.
function hasLostKernel(t, model, channel) {
  const isMarked = Boolean(t.root.host.closest(".jupyter-widgets-disconnected"));
  const isClosed = model.widget_manager?.kernel?.hasComm?.(channel) === false;
  return isMarked || isClosed || t.trouble === "runAgain";
}

// The picture under the widget stands in while the table is empty, or its kernel is gone.
function choosePicture(t, isGone, { host, hidesPicture, advice }) {
  host.hidden = isGone;
  hidesPicture.media = isGone || !t.deal ? "not all" : "all";
  refresh(advice, isGone && h("p", {}, say(t, "runAgain")));
}

function render({ model, el }) {
  const boot = () => JSON.parse(model.get("boot"));
  const { id, channel, lang, story, state } = boot();
  const waiting = new Map();
  const send = (message) =>
    new Promise((resolve) => {
      const ticket = Math.random().toString(36);
      waiting.set(ticket, resolve);
      model.send({ id: ticket, message: JSON.stringify(message) });
    });
  const keepPlace = (place) => {
    if (!story) return;
    model.set("place", place);
    model.save_changes();
  };
  const host = h("div", {});
  const hidesPicture = h("style", {}, `.${id} { display: none !important; }`);
  const advice = h("div", { role: "status" });
  el.append(hidesPicture, advice, host);
  const t = mount(host, { id, lang, send, isPage: false, keepPlace });
  const listeners = Object.entries({
    "msg:custom": ({ id: ticket, reply }) => {
      waiting.get(ticket)?.(JSON.parse(reply));
      waiting.delete(ticket);
    },
    "change:boot": () => catchUp(t, boot().state),
    "change:still": () => keepStill(model, id),
  });
  listeners.forEach(([event, listener]) => model.on(event, listener));
  host.addEventListener("keydown", ({ key }) => {
    const cell = /** @type {HTMLElement | null} */ (host.closest("[tabindex]"));
    if (key === "Escape") cell?.focus();
  });
  const lookAround = () => {
    followTheme(host);
    choosePicture(t, hasLostKernel(t, model, channel), { host, hidesPicture, advice });
  };
  const looking = setInterval(lookAround, 500);
  requestAnimationFrame(lookAround);
  const place = model.get("place");
  if (!story) adopt(t, state);
  else if (place.game === story.number) showStory(t, story, place);
  else openStory(t, { do: "replay", shelf: story.shelf, game: place.game }, place);
  return () => {
    listeners.forEach(([event, listener]) => model.off(event, listener));
    clearInterval(looking);
    t.motion++;
  };
}

export default { render };

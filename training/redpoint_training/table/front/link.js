// Asking the host, and the notices above the table.

const PATIENCE = 2000; // Milliseconds before a notebook says that it is waiting.

// A reply has `trouble`, a phrase's key, if the host was not reached.
async function ask(t, message) {
  const noteTrouble = (trouble) => ((t.trouble = trouble), drawNotices(t));
  const timer = t.isPage ? undefined : setTimeout(noteTrouble, PATIENCE, "busyKernel");
  const reply = await t.send(message).catch(() => ({ trouble: "lost" }));
  clearTimeout(timer);
  t.warning = reply.error ?? t.warning;
  noteTrouble(reply.trouble);
  return reply;
}

// Another view of this table has played on, or the host has started again.
function catchUp(t, state) {
  if (t.mode === replaying) t.state = state;
  else if (!t.isSending) adopt(t, state);
}

function warn(t, text) {
  t.warning = text;
  drawNotices(t);
}

// Until the person's first move: their last sitting, or else on a first visit the rules.
function offerFor(t) {
  if (t.mode !== playing || !isOpening(t.state)) return null;
  const { earlier } = t.state;
  if (earlier)
    return [
      h("p", {}, say(t, "earlier", ...earlier)),
      action(t, "resume", () => change(t, { do: "resume" })),
    ];
  if (t.prefs.knowsRules || t.state.number > 1) return null;
  return [
    h("p", {}, say(t, "firstVisit")),
    action(t, "learn", () => helpDialog(t)),
    action(t, "dismiss", () => prefer(t, "knowsRules", true)),
  ];
}

function drawNotices(t) {
  refresh(t.el.alert, t.trouble ? say(t, t.trouble) : t.warning);
  refresh(t.el.offer, offerFor(t));
}

// Asking the host, and the notices above the table.

const PATIENCE = 2000; // Milliseconds before a notebook says that it is waiting.

// A reply has `trouble`, a phrase's key, if the host was not reached.
async function ask(t, message) {
  const noteTrouble = (trouble) => ((t.trouble = trouble), drawNotices(t));
  const timer = t.isPage ? undefined : setTimeout(noteTrouble, PATIENCE, "busyKernel");
  const reply = await t.send(message).catch(() => ({ trouble: t.isPage ? "lost" : "runAgain" }));
  clearTimeout(timer);
  if (reply.error) t.warning = reply;
  if (reply.state && t.state && reply.state.rejoin.run !== t.state.rejoin.run)
    t.warning = isUnderWay(t.state) && { phrase: ["restarted"] };
  if (!reply.trouble) t.unkept = reply.unkept;
  noteTrouble(reply.trouble);
  return reply;
}

// Another view of this table has played on, or the host has started again.
function catchUp(t, state) {
  if (t.mode === replaying) t.state = state;
  else if (!t.isSending) adopt(t, state);
}

// With no key, the warning is taken down.
function warn(t, key, ...blanks) {
  t.warning = key && { phrase: [key, ...blanks] };
  drawNotices(t);
}

// Until the person's first move: an earlier sitting, or else the rules and easier opponents.
function offerFor(t) {
  if (t.mode !== playing || !isOpening(t.state)) return null;
  const { earlier, first_visit } = t.state;
  if (earlier)
    return [
      h("p", {}, say(t, "earlier", ...earlier.summary)),
      action(t, "resume", () => resume(t, earlier.id)),
    ];
  const isNew = !t.prefs.knowsRules && t.state.number === 1;
  const wantsEasier = first_visit && !t.prefs.keepsOpponents;
  const dismiss = () => {
    prefer(t, "keepsOpponents", true);
    prefer(t, "knowsRules", true);
  };
  return (
    (isNew || wantsEasier) && [
      h("p", {}, say(t, "firstVisit")),
      isNew && action(t, "learn", () => helpDialog(t)),
      wantsEasier && action(t, "easier", () => newGameDialog(t)),
      action(t, "dismiss", dismiss),
    ]
  );
}

function alertFor(t) {
  const details = (text) => action(t, "details", () => textDialog(t, "details", text));
  if (t.trouble) return say(t, t.trouble);
  if (t.warning) {
    const { phrase: [key, ...blanks] = [], error, detail } = t.warning;
    return [h("p", {}, key ? say(t, key, ...blanks) : error), Boolean(detail) && details(detail)];
  }
  if (t.unkept) return unkeptAlert(t);
  return t.deal?.end_fault && [h("p", {}, say(t, "endFault")), details(t.deal.end_fault)];
}

function unkeptAlert(t) {
  const { deals, file, cause, detail } = t.unkept;
  return [
    h("p", {}, say(t, "notKeptYet", deals, file, say(t, cause, detail))),
    button("keep", say(t, "retry"), () => ask(t, { do: "state", version: t.state.version })),
  ];
}

function drawNotices(t) {
  refresh(t.el.alert, alertFor(t));
  refresh(t.el.offer, offerFor(t));
}

// Talking to the backend, which is the Python that plays the game. Its web/messages.py lists what
// may be asked.

const BUSY_NOTICE_DELAY = 2000; // Milliseconds before a notebook says that it is waiting.

// Send a message, and promise its reply. Any error in it is shown. If the backend was not reached,
// the reply has `trouble`, which is the key of a phrase.
async function ask(ui, message) {
  const showTrouble = (trouble) => {
    ui.trouble = trouble;
    drawNotices(ui);
  };
  const timer = ui.isPage ? undefined : setTimeout(showTrouble, BUSY_NOTICE_DELAY, "busyKernel");
  const reply = await ui.send(message).catch(() => ({ trouble: ui.isPage ? "lost" : "runAgain" }));
  clearTimeout(timer);
  if (reply.error) ui.warning = reply;
  const hasRestarted = reply.state && ui.state && reply.state.rejoin.run !== ui.state.rejoin.run;
  if (hasRestarted) ui.warning = isUnderWay(ui.state) && { phrase: ["restarted"] };
  if (!reply.trouble) ui.unkept = reply.unkept;
  showTrouble(reply.trouble);
  return reply;
}

// Take a state that this view did not ask for: another has played on, or the backend has restarted.
function catchUp(ui, state) {
  if (ui.mode === replaying) ui.state = state;
  else if (!ui.isSending) showState(ui, state);
}

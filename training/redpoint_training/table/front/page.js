// Mounts the table as a whole page: the server's, or a replay that is a file.

// Milliseconds between looks at whether the backend is there, and has moved on.
const POLL_INTERVAL = 1500;
const FORBIDDEN = 403;

// Send a message to the server. The secret is in the page's own address.
async function post(message) {
  const options = { method: "POST", body: JSON.stringify(message) };
  const response = await fetch(`table${location.search}`, options);
  if (response.status === FORBIDDEN) return { trouble: "refused" };
  return response.ok ? response.json() : { error: response.statusText };
}

// Send a message, and if the reply is from a new run of the server, ask that to go on with this
// tab's sitting. The tab remembers its sitting even over a reload.
async function postAndRejoin(message) {
  const reply = await post(message);
  if (!reply.state) return reply;
  const last = loadStored("sessionStorage");
  if (last.run && last.run !== reply.state.rejoin.run) {
    const { state } = await post({ do: "rejoin", version: 0, bots: 0, ...last });
    reply.state = state ?? reply.state;
  }
  saveStored("sessionStorage", reply.state.rejoin);
  return reply;
}

const placeInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Write a replay's place into the address, or with null clear it. If `isStep`, going from the table
// to a replay, or back, is a step in the browser's history.
function keepInAddress(place, isStep) {
  const { shelf = "", game, step, side } = place ?? {};
  const hash = place ? `#${new URLSearchParams({ shelf, game, step, side: side ?? "all" })}` : "";
  const changesMode = Boolean(hash) !== Boolean(location.hash);
  const method = isStep && changesMode ? "pushState" : "replaceState";
  try {
    history[method](null, "", location.pathname + location.search + hash);
  } catch {} // Browsers limit how often.
}

// Show the replay that the address names, or else the deal in play.
async function goToAddress(ui) {
  const place = placeInAddress();
  const message = { do: "replay", shelf: place.shelf, game: Number(place.game) };
  ui.el.dialog.close();
  if (place.shelf && (await openReplay(ui, message, place))) return;
  keepInAddress(null, false);
  if (ui.state) showState(ui, ui.state);
}

// Follow what other tabs do, and notice when the server goes or comes back.
async function keepPolling(ui) {
  for (;;) {
    const version = ui.state?.version;
    const { state, trouble } = await ask(ui, { do: "state", version });
    if (state && ui.state?.version === version) catchUp(ui, state);
    else if (!trouble) requestWhatIsMissing(ui);
    await pause(POLL_INTERVAL);
  }
}

async function start(boot) {
  const keepPlace = (place) => keepInAddress(place, !boot.replay);
  const options = { ...boot, isPage: true, send: postAndRejoin, keepPlace };
  const ui = mount(document.getElementById("table"), options);
  if (boot.replay) return showReplay(ui, boot.replay, placeInAddress());
  ui.state = (await ask(ui, { do: "state" })).state;
  await goToAddress(ui);
  addEventListener("popstate", () => goToAddress(ui));
  keepPolling(ui);
}

document.body.style.margin = "0";
start(JSON.parse(document.getElementById("boot")?.textContent ?? ""));

// Mounts the table as a whole page: the server's, or a replay that is a file.

const POLL = 1500; // Milliseconds between looks at whether the host is there, and has moved on.

// The page's own address holds the secret.
async function post(message) {
  const options = { method: "POST", body: JSON.stringify(message) };
  const response = await fetch(`table${location.search}`, options);
  if (response.status === 403) return { trouble: "refused" };
  return response.ok ? response.json() : { error: response.statusText };
}

// A tab remembers its sitting, even over a reload, and asks a new run to go on with it.
async function postAndRejoin(message) {
  const reply = await post(message);
  if (!reply.state) return reply;
  const last = stored("sessionStorage");
  if (last.run && last.run !== reply.state.rejoin.run) {
    const { state } = await post({ do: "rejoin", version: 0, bots: 0, ...last });
    reply.state = state ?? reply.state;
  }
  store("sessionStorage", reply.state.rejoin);
  return reply;
}

const placeInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Going from the table to a replay, or back, is a step in the browser's history.
function keepInAddress(place, isStep) {
  const { shelf = "", game, step, side } = place ?? {};
  const hash = place ? `#${new URLSearchParams({ shelf, game, step, side: side ?? "all" })}` : "";
  const method = isStep && Boolean(hash) !== Boolean(location.hash) ? "pushState" : "replaceState";
  try {
    history[method](null, "", location.pathname + location.search + hash);
  } catch {} // Browsers limit how often.
}

async function goToAddress(t) {
  const place = placeInAddress();
  const message = { do: "replay", shelf: place.shelf, game: Number(place.game) };
  t.el.dialog.close();
  if (place.shelf && (await openStory(t, message, place))) return;
  keepInAddress(null, false);
  if (t.state) adopt(t, t.state);
}

async function follow(t) {
  for (;;) {
    const version = t.state?.version;
    const { state, trouble } = await ask(t, { do: "state", version });
    if (state && t.state?.version === version) catchUp(t, state);
    else if (!trouble) carryOn(t);
    await pause(POLL);
  }
}

async function start(boot) {
  const keepPlace = (place) => keepInAddress(place, !boot.story);
  const options = { ...boot, isPage: true, send: postAndRejoin, keepPlace };
  const t = mount(document.getElementById("table"), options);
  if (boot.story) return showStory(t, boot.story, placeInAddress());
  t.state = (await ask(t, { do: "state" })).state;
  await goToAddress(t);
  addEventListener("popstate", () => goToAddress(t));
  follow(t);
}

document.body.style.margin = "0";
start(JSON.parse(document.getElementById("boot")?.textContent ?? ""));

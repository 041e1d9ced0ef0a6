// Mounts the table as a whole page: the server's, or a replay that is a file.

const POLL = 1500; // Milliseconds between looks at whether the host is there, and has moved on.

// The page's own address holds the secret.
async function post(message) {
  const options = { method: "POST", body: JSON.stringify(message) };
  const response = await fetch(`table${location.search}`, options);
  if (response.status === 403) return { trouble: "refused" };
  return response.ok ? response.json() : { error: response.statusText };
}

function keepInAddress(place) {
  const { shelf = "", game, step, side } = place ?? {};
  const hash = place ? `#${new URLSearchParams({ shelf, game, step, side: side ?? "all" })}` : "";
  try {
    history.replaceState(null, "", location.pathname + location.search + hash);
  } catch {} // Browsers limit how often.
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
  const options = { ...boot, isPage: true, send: post, keepPlace: keepInAddress };
  const t = mount(document.getElementById("table"), options);
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (boot.story) return showStory(t, boot.story, place);
  t.state = (await ask(t, { do: "state" })).state;
  const message = { do: "replay", shelf: place.shelf, game: Number(place.game) };
  if (!(place.shelf && (await openStory(t, message, place))) && t.state) adopt(t, t.state);
  follow(t);
}

document.body.style.margin = "0";
start(JSON.parse(document.getElementById("boot")?.textContent ?? ""));

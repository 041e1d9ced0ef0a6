// What the browser remembers: the language, the colours, the speed, and which offers were declined.

const STORAGE_KEY = "redpoint-table";

// What this browser has stored for the table. `where` is "localStorage" or "sessionStorage". A
// browser may refuse them to a file or a frame, and then nothing is stored.
function loadStored(where) {
  try {
    return JSON.parse(globalThis[where].getItem(STORAGE_KEY) ?? "{}");
  } catch {
    return {};
  }
}

function saveStored(where, value) {
  try {
    globalThis[where].setItem(STORAGE_KEY, JSON.stringify(value));
  } catch {}
}

// Change a preference, for this table and for later ones. A language that is chosen at a table
// outranks the one that this table was started with.
function setPreference(ui, name, value) {
  const changed = { [name]: value, ...(name === "lang" && { langChosenAt: ui.id }) };
  Object.assign(ui.prefs, changed);
  saveStored("localStorage", { ...loadStored("localStorage"), ...changed });
  draw(ui);
}

// Mounts the table as a whole page: the server's, or a replay that is a file.

async function post(message) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(message),
  };
  const response = await fetch("table", options);
  return response.ok ? response.json() : { error: response.statusText };
}

const boot = JSON.parse(document.getElementById("boot").textContent);
document.body.style.margin = 0;
mount(document.getElementById("table"), { ...boot, isPage: true, send: boot.story ? null : post });

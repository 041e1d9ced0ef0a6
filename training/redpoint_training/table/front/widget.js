// Mounts the table in a notebook, where messages go to the kernel.

function render({ model, el }) {
  const boot = JSON.parse(model.get("boot"));
  const waiting = new Map();
  const hear = ({ id, reply }) => {
    waiting.get(id)?.(JSON.parse(reply));
    waiting.delete(id);
  };
  const send = (message) =>
    new Promise((resolve) => {
      const id = Math.random().toString(36);
      waiting.set(id, resolve);
      model.send({ id, message: JSON.stringify(message) });
    });
  model.on("msg:custom", hear);
  // The picture under the widget is for the saved notebook. The attribute keeps Jupyter's keys off.
  const host = h("div", { "data-lm-suppress-shortcuts": "true" });
  el.append(h("style", {}, `.${boot.still} { display: none !important; }`), host);
  mount(host, { ...boot, send: boot.story ? null : send });
  return () => model.off("msg:custom", hear);
}

export default { render };

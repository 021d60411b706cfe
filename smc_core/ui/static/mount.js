// Streamlit calls this on every rerun. It builds the named module's class once, and updates it.
const mounted = new WeakMap();

export default function (bridge) {
  const { parentElement, data } = bridge;
  if (!mounted.has(parentElement)) {
    const root = parentElement.appendChild(document.createElement("div"));
    const building = import(new URL(data.module, location.href)).then((module) => new module.default(root, bridge));
    mounted.set(parentElement, { root, building });
  }
  const { root, building } = mounted.get(parentElement);
  building.then((component) => {
    component.bridge = bridge;
    component.update(JSON.parse(data.json));
  });
  return () => {
    mounted.delete(parentElement);
    building.then((component) => {
      component.close?.();
      root.remove();
    });
  };
}

// An editor whose handles lie over one of the player's charts, in that chart's own coordinates.
// A subclass returns the shapes from `shapes()`, and shows `this.draft` while a handle is held.
import { svg } from "./dom.js";
import { Editor } from "./editor.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PIXELS = 8;
const DOUBLE_CLICK_MS = 400;

export class Handles extends Editor {
  layer = svg("svg", { class: "smc-handles" });
  draft = null;

  constructor(root, bridge, panel) {
    super(root, bridge);
    this.panel = panel;
    document.addEventListener("smc-drawn", this.onDrawn);
  }

  onDrawn = ({ target }) => target.dataset.panel === this.panel && !this.held && this.render();

  get plot() {
    return document.querySelector(`[data-panel=${this.panel}] .smc-plot`);
  }

  render() {
    const { xaxis, yaxis } = this.plot?._fullLayout ?? {};
    if (!xaxis || !this.data) return;
    Object.assign(this, { xaxis, yaxis });
    if (this.layer.parentNode !== this.plot.parentNode) this.plot.after(this.layer, this.undoButton);
    this.undoButton.style.left = `${xaxis._offset + 4}px`;
    // Shapes are rebuilt only when they change, so that a playing chart does not shake off a hover.
    const shapes = this.shapes();
    const markup = shapes.map((shape) => shape.outerHTML).join("");
    if (markup === this.markup) return;
    const focused = this.layer.contains(document.activeElement) && document.activeElement.ariaLabel;
    this.markup = markup;
    this.layer.replaceChildren(...shapes);
    shapes.find((shape) => shape.ariaLabel === focused)?.focus();
  }

  toPixels(x, y) {
    return [this.xaxis._offset + this.xaxis.d2p(x), this.yaxis._offset + this.yaxis.d2p(y)];
  }

  toData(left, top) {
    return [this.xaxis.p2d(left - this.xaxis._offset), this.yaxis.p2d(top - this.yaxis._offset)];
  }

  pointer({ clientX, clientY }) {
    const { left, top } = this.layer.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  // `moved(x, y)` and `removed()` return the new value.
  handle(label, [left, top], { moved, removed, kind = "", radius = 5.5 }) {
    const named = { tabindex: 0, role: "button", "aria-label": label, "data-handle": label };
    const made = svg("g", { class: `handle ${kind}`, transform: `translate(${left} ${top})`, ...named },
      svg("circle", { class: "reach", r: 12 }), svg("circle", { class: "knob", r: radius }));
    made.onpointerdown = (event) => {
      const again = this.pressed?.label === label && event.timeStamp - this.pressed.at < DOUBLE_CLICK_MS;
      this.pressed = { label, at: event.timeStamp };
      if (again && removed) this.commit(removed());
      else this.hold(event, moved);
    };
    made.onkeydown = (event) => {
      const [across, down] = ARROWS[event.key] ?? [];
      if (across !== undefined) this.commit(moved(...this.toData(left + KEY_PIXELS * across, top + KEY_PIXELS * down)));
      else if (removed && ["Delete", "Backspace"].includes(event.key)) this.commit(removed());
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    return made;
  }

  // The layer takes the pointer, because the handle itself is redrawn as it moves.
  hold(event, moved) {
    if (event.button) return;
    event.preventDefault();
    this.held = true;
    this.layer.setPointerCapture(event.pointerId);
    this.layer.onpointermove = (later) => {
      if (!this.draft && Math.hypot(later.clientX - event.clientX, later.clientY - event.clientY) < 3) return;
      this.pressed = null;
      this.draft = moved(...this.toData(...this.pointer(later)));
      this.render();
    };
    this.layer.onlostpointercapture = () => {
      const { draft } = this;
      this.held = this.draft = this.layer.onpointermove = null;
      if (draft) this.commit(draft);
    };
  }

  close() {
    document.removeEventListener("smc-drawn", this.onDrawn);
    this.layer.remove();
    this.undoButton.remove();
  }
}

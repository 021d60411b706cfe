// An editor drawn as SVG in pixels, whose value follows the pointer and is sent on release.
// A subclass returns its elements from `shapes(width)`, and makes some of them a `handle`.
import { element, svg } from "./dom.js";
import { Editor } from "./editor.js";

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class DragEditor extends Editor {
  constructor(root, bridge, height) {
    super(root, bridge);
    this.tools = element("div", { className: "smc-tools" });
    this.picture = svg("svg", { class: "smc-drag", height });
    this.picture.onpointermove = (event) => this.follow(event);
    this.picture.onpointerup = this.picture.onpointercancel = () => this.release();
    root.className = "smc-editor";
    root.append(this.tools, this.picture);
    this.sizer = new ResizeObserver(() => this.value && this.render());
    this.sizer.observe(root);
  }

  update(data) {
    if (!this.drag) super.update(data);
  }

  // `change(value, dx, dy)` gives the new value from the one at the press, and the pixels moved.
  handle(shape, name, cursor, change) {
    shape.dataset.handle = name;
    shape.style.cursor = cursor;
    shape.onpointerdown = ({ pointerId, clientX, clientY }) => {
      this.picture.setPointerCapture(pointerId);
      this.drag = { change, before: this.value, clientX, clientY };
    };
    return shape;
  }

  follow({ clientX, clientY }) {
    const { drag } = this;
    if (!drag) return;
    this.value = drag.change(drag.before, clientX - drag.clientX, clientY - drag.clientY);
    this.render();
  }

  release() {
    if (!this.drag) return;
    const dragged = this.value;
    [this.value, this.drag] = [this.drag.before, null];
    if (dragged !== this.value) this.commit(dragged);
  }

  render() {
    this.picture.replaceChildren(...this.shapes(this.root.clientWidth));
  }

  close() {
    this.sizer.disconnect();
  }
}

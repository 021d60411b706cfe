// What every editor shares: undo, and edits that survive replies from the server that lag behind.
// A subclass draws `this.value` in `render()`, and calls `commit(value)` with each new one.
import { button } from "./dom.js";

export class Editor {
  past = [];
  stamp = 0;
  undoButton = button("Undo", "Take back the last edit", () => this.send(this.past.pop()));

  constructor(root, bridge) {
    this.root = root;
    this.bridge = bridge;
  }

  update(data) {
    if (data.seen < this.stamp) return;
    this.data = data;
    this.value = data.value;
    this.refresh();
  }

  commit(value) {
    this.past.push(this.value);
    this.send(value);
  }

  send(value) {
    this.value = value;
    this.stamp = Math.max(Date.now(), this.stamp + 1);
    this.bridge.setStateValue("edit", { value, stamp: this.stamp });
    this.refresh();
  }

  refresh() {
    this.undoButton.disabled = !this.past.length;
    this.render();
  }
}

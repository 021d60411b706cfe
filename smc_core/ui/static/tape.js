// The frames of one run, and what each panel holds at any one of them.

function withPath(object, path, value) {
  const [head, ...rest] = path;
  return { ...object, [head]: rest.length ? withPath(object?.[head], rest, value) : value };
}

export class Tape {
  scene = null;
  frames = [];
  done = false;

  constructor(run, show) {
    this.run = run;
    this.show = show;
  }

  get received() {
    return this.scene ? 1 + this.frames.length : 0;
  }

  get last() {
    return this.frames.length - 1;
  }

  // Replies may overlap what is here already, or come from before a gap.
  receive({ offset, items, done }) {
    if (offset > this.received) return;
    for (const item of JSON.parse(items).slice(this.received - offset)) {
      if (this.scene) this.frames.push(item);
      else this.scene = item;
    }
    this.done ||= done;
  }
}

// A place on a tape. A panel's state is a new object exactly when something in it has changed.
export class Head {
  constructor(tape) {
    this.tape = tape;
  }

  seek(index) {
    if (!this.panels || index < this.index) this.rewind();
    while (this.index < Math.min(index, this.tape.last)) this.apply(this.tape.frames[++this.index]);
    return this.panels;
  }

  rewind() {
    this.index = -1;
    this.panels = {};
    for (const [name, { traces, layout, x, y }] of Object.entries(this.tape.scene.panels)) {
      this.panels[name] = { ...traces, layout: { ...layout, xaxis: x, yaxis: y } };
    }
  }

  apply({ replace, extend }) {
    this.change(replace, (old, value) => value);
    this.change(extend, (old, value) => (old ?? []).concat(value));
  }

  change(changes, combine) {
    for (const [target, attributes] of Object.entries(changes)) {
      for (const [attribute, value] of Object.entries(attributes)) {
        const path = `${target}.${attribute}`.split(".");
        const old = path.reduce((object, key) => object?.[key], this.panels);
        this.panels = withPath(this.panels, path, combine(old, value));
      }
    }
  }
}

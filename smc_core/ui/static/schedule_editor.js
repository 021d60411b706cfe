// Points on the schedule's chart: drag one, click to add one, double-click to remove one.
// A point is (share of the stages, β). Any other kind of schedule offers points along its curve.
import { svg } from "./dom.js";
import { clamp } from "./drag_editor.js";
import { Handles } from "./handles.js";

const rounded = (value) => Number(value.toPrecision(4));

export default class ScheduleEditor extends Handles {
  constructor(root, bridge) {
    super(root, bridge, "schedule");
  }

  // The chart's number of stages and suggested points, and the root of β that it plots.
  get chart() {
    return this.plot.layout.meta;
  }

  get points() {
    return this.value.points ?? this.chart.points;
  }

  drawn(points) {
    return { kind: "drawn", stages: this.value.points ? this.value.stages : this.chart.stages, points };
  }

  place([time, beta]) {
    return this.toPixels(time * this.chart.stages, beta ** (1 / this.chart.root));
  }

  // The schedule must never fall, so a point pushes the others' heights ahead of it.
  with(others, x, y) {
    const { stages, root } = this.chart;
    const time = rounded(clamp(Math.round(x), 1, Math.max(stages - 1, 1)) / stages);
    const beta = rounded(clamp(y, 0, 1) ** root);
    const before = others.filter(([t]) => t < time).map(([t, b]) => [t, Math.min(b, beta)]);
    const after = others.filter(([t]) => t > time).map(([t, b]) => [t, Math.max(b, beta)]);
    this.latest = [time, beta];
    return this.drawn([...before, this.latest, ...after]);
  }

  shapes() {
    const { xaxis, yaxis } = this;
    const field = svg("rect", { class: "field", x: xaxis._offset, y: yaxis._offset, width: xaxis._length, height: yaxis._length });
    field.onclick = (event) => {
      if (this.points.length < this.data.most) this.commit(this.with(this.points, ...this.toData(...this.pointer(event))));
    };
    const others = (k) => this.points.toSpliced(k, 1);
    const handles = (this.draft?.points ?? this.points).map((point, k) =>
      this.handle(`Schedule point ${k + 1}`, this.place(point), {
        moved: (x, y) => this.with(others(k), x, y),
        removed: () => this.drawn(others(k)),
      }));
    return [field, ...handles, ...(this.draft ? this.preview() : [])];
  }

  preview() {
    const knots = [[0, 0], ...this.draft.points, [1, 1]];
    const curve = knots.slice(1).flatMap((end, k) => Array.from({ length: 13 }, (_, step) =>
      this.place(knots[k].map((start, axis) => start + ((end[axis] - start) * step) / 12))));
    const [x, y] = this.place(this.latest);
    const left = this.latest[0] > 0.5;
    const label = svg("text", { x: x + (left ? -12 : 12), y: y - 8, "text-anchor": left ? "end" : "start" }, `β = ${this.latest[1].toPrecision(2)}`);
    return [svg("polyline", { class: "guide", points: curve.join(" ") }), label];
  }
}

// A few weights, as bars to drag up and down, and end to end with borders to drag sideways.
// Its value is a list of weights on any scale.
import { button, element, svg } from "./dom.js";
import { clamp, DragEditor } from "./drag_editor.js";

const HEIGHT = 76;
const FLOOR = HEIGHT - 18;
const MARGIN = 8;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const percents = (weights) => weights.map((weight) => (100 * weight) / sum(weights));
const rounded = (weights) => weights.map((weight) => Math.round(10 * weight) / 10);

// The others keep their proportions.
function withShare(weights, index, share) {
  const others = weights.map((weight, i) => (i === index ? 0 : weight + 1e-9));
  return rounded(percents(others).map((other, i) => (i === index ? share : other * (1 - share / 100))));
}

export default class WeightsEditor extends DragEditor {
  constructor(root, bridge) {
    super(root, bridge, HEIGHT);
    const equal = (weights) => weights.map(() => 1);
    this.fewer = button("−", "Remove the last particle", () => {
      const rest = this.value.slice(0, -1);
      this.commit(sum(rest) ? rest : equal(rest));
    });
    this.more = button("+", "Add a particle", () =>
      this.commit(rounded(percents([...this.value, sum(this.value) / this.value.length]))));
    this.tools.append(
      element("small", {}, "The weights. Drag a bar up or down, or a border of the strip sideways."),
      button("Equal", "Give every particle the same weight", () => this.commit(equal(this.value))),
      button("One heavy", "Give the first particle 80%", () => this.commit(withShare(equal(this.value), 0, 80))),
      this.fewer, this.more, this.undoButton);
  }

  shapes(pixels) {
    this.fewer.disabled = this.value.length <= 2;
    this.more.disabled = this.value.length >= this.data.colors.length;
    const split = Math.max(0.28 * pixels, 130);
    return [...this.bars(split - 2 * MARGIN), ...this.strip(split, pixels - split - MARGIN)];
  }

  bars(pixels) {
    const shares = percents(this.value);
    const step = pixels / shares.length;
    const unit = (FLOOR - 4) / Math.max(40, ...shares);
    return shares.map((share, i) => this.handle(
      svg("g", {},
        svg("rect", { x: i * step, width: step - 3, height: FLOOR, fill: "#8a9099", opacity: 0.1 }),
        svg("rect", { x: i * step, y: FLOOR - share * unit, width: step - 3, height: share * unit, fill: this.data.colors[i] }),
        svg("text", { x: (i + 0.5) * step - 1.5, y: HEIGHT - 8 }, this.data.names[i])),
      `bar ${this.data.names[i]}`, "ns-resize",
      (weights, dx, dy) => withShare(weights, i, clamp(percents(weights)[i] - dy * 0.7, 0, 99))));
  }

  strip(left, pixels) {
    const shares = percents(this.value);
    const unit = pixels / 100;
    const edge = (i) => left + unit * sum(shares.slice(0, i));
    const stretches = shares.flatMap((share, i) => {
      const [x, width] = [edge(i), share * unit];
      const label = (y, text, room) => svg("text", { x: x + width / 2, y }, width > room ? text : "");
      return [
        svg("rect", { x, y: 18, width, height: FLOOR - 18, fill: this.data.colors[i] }),
        label(8, this.data.names[i], 9), label(HEIGHT - 8, `${Math.round(share)}%`, 22),
      ];
    });
    const borders = shares.slice(1).map((_, i) => this.handle(
      svg("rect", { class: "border", x: edge(i + 1) - 2, y: 16, width: 4, height: FLOOR - 14, rx: 2 }),
      `border ${i + 1}`, "ew-resize",
      (weights, dx) => {
        const moved = percents(weights);
        const shift = clamp(dx / unit, -moved[i], moved[i + 1]);
        return rounded(moved.with(i, moved[i] + shift).with(i + 1, moved[i + 1] - shift));
      }));
    return [...stretches, ...borders];
  }
}

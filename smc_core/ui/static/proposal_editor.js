// A proposal to drag over its target. Its value is { centre, width }.
// Python sends both curves, the proposal's at centre 0 and width 1.
import { element, svg } from "./dom.js";
import { clamp, DragEditor } from "./drag_editor.js";

const HEIGHT = 130;
const FLOOR = HEIGHT - 20;
const MARGIN = 12;

export default class ProposalEditor extends DragEditor {
  constructor(root, bridge) {
    super(root, bridge, HEIGHT);
    this.legend = element("span", { className: "smc-tools smc-legend" });
    this.hint = element("small");
    this.tools.append(this.legend, this.hint, this.undoButton);
  }

  shapes(pixels) {
    const { target, shape, level, reach, ranges, colors } = this.data;
    const { centre, width } = this.value;
    const unit = (pixels - 2 * MARGIN) / (2 * reach);
    const tallest = Math.max(1.25 * Math.max(...target.y), shape ? Math.max(...shape.y) / width : 0);
    const x = (value) => pixels / 2 + value * unit;
    const y = (density) => FLOOR - ((FLOOR - 10) * density) / tallest;
    const curve = (xs, ys, color) => svg("polygon", {
      points: [[x(xs[0]), FLOOR], ...xs.map((value, i) => [x(value), y(ys[i])]), [x(xs.at(-1)), FLOOR]].join(" "),
      fill: color, "fill-opacity": 0.2, stroke: color, "stroke-width": 2,
    });
    const shapes = [curve(target.x, target.y, colors.target)];
    for (let tick = -reach; tick <= reach; tick += 2) {
      shapes.push(svg("text", { x: x(tick), y: HEIGHT - 9 }, String(tick).replace("-", "−")));
    }
    if (level !== null) {
      shapes.push(
        svg("rect", { x: x(level), width: pixels, height: FLOOR, fill: "#8a9099", opacity: 0.15 }),
        svg("text", { x: x((level + reach) / 2), y: 10 }, "event"));
    }
    const named = Object.entries(colors).slice(0, shape ? 2 : 1);
    this.legend.replaceChildren(...named.map(([name, color]) =>
      element("span", {}, element("i", { style: `background:${color}` }), name)));
    this.undoButton.hidden = !shape;
    this.hint.textContent = shape
      ? `Centre ${centre}, width ${width}. Drag the curve to move it, or a side handle to stretch it.`
      : "Plain Monte Carlo draws from the target itself. Choose another proposal to drag it.";
    if (!shape) return shapes;

    const shifted = (name, sign) => (value, dx) => ({
      ...value, [name]: clamp(Math.round(20 * (value[name] + (sign * dx) / unit)) / 20, ...ranges[name]),
    });
    const knob = (z) => svg("circle", {
      cx: clamp(x(centre + z * width), MARGIN, pixels - MARGIN), cy: y(shape.y[shape.x.indexOf(z)] / width),
      r: 7, fill: colors.proposal, stroke: "transparent", "stroke-width": 18,
    });
    const body = curve(shape.x.map((z) => centre + z * width), shape.y.map((d) => d / width), colors.proposal);
    return [
      ...shapes,
      this.handle(body, "curve", "grab", shifted("centre", 1)),
      this.handle(knob(0), "centre", "grab", shifted("centre", 1)),
      this.handle(knob(-1), "left", "ew-resize", shifted("width", -1)),
      this.handle(knob(1), "right", "ew-resize", shifted("width", 1)),
    ];
  }
}

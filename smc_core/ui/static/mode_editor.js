// The mixture's modes, each (x, y, weight, width). Drag a centre to move it, and its knob to reweight it.
import { svg } from "./dom.js";
import { clamp } from "./drag_editor.js";
import { Handles } from "./handles.js";

const NEAREST = 16; // pixels from a centre to the knob of a weightless mode
const PIXELS = 5; // further, for each unit of weight
const rounded = (value) => Math.round(value * 10) / 10;

export default class ModeEditor extends Handles {
  constructor(root, bridge) {
    super(root, bridge, "picture");
  }

  shapes() {
    const modes = this.draft ?? this.value;
    const total = modes.reduce((sum, mode) => sum + mode[2], 0);
    const inside = (value) => rounded(clamp(value, -this.data.side, this.data.side));
    return modes.flatMap(([x, y, weight, width], k) => {
      const [left, top] = this.toPixels(x, y);
      const outward = x > 0 ? -1 : 1;
      const knob = left + outward * (NEAREST + PIXELS * Math.min(weight, 20));
      const reweighted = (...at) => {
        const pixels = outward * (this.toPixels(...at)[0] - left) - NEAREST;
        return this.value.with(k, [x, y, rounded(clamp(pixels / PIXELS, 0.1, 20)), width]);
      };
      return [
        svg("line", { class: "guide truth", x1: left, y1: top, x2: knob, y2: top }),
        svg("text", { x: knob + outward * 9, y: top + 4, "text-anchor": outward > 0 ? "start" : "end" },
          `${String.fromCharCode(65 + k)} ${Math.round((100 * weight) / total)}%`),
        this.handle(`Mode ${k + 1}`, [left, top], {
          kind: "centre",
          radius: 4,
          moved: (toX, toY) => this.value.with(k, [inside(toX), inside(toY), weight, width]),
          removed: modes.length > 1 && (() => this.value.toSpliced(k, 1)),
        }),
        this.handle(`Weight of mode ${k + 1}`, [knob, top], { kind: "truth", radius: 4.5, moved: reweighted }),
      ];
    });
  }
}

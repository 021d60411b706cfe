// Points in a window, on a line or in the plane. The value is a list of [x] or of [x, y].
import { button, element, svg } from "./dom.js";
import { Editor } from "./editor.js";

const [PLANE_HEIGHT, LINE_HEIGHT, MARGIN, REACH] = [230, 50, 8, 7];

export default class PointsEditor extends Editor {
  constructor(root, bridge) {
    super(root, bridge);
    this.picture = svg("svg", { class: "smc-points", "aria-label": "Points editor" });
    this.picture.onclick = (event) => this.click(event);
    root.className = "smc-editor";
    root.append(
      element("div", { className: "smc-tools" },
        button("Start afresh", "Keep just one point, in the middle", () =>
          this.commit([this.data.window.map(([low, high]) => (low + high) / 2)])),
        this.undoButton,
        element("small", {}, "Click a space to add a point, or a point to remove it.")),
      this.picture);
    this.sizer = new ResizeObserver(() => this.value && this.render());
    this.sizer.observe(root);
  }

  // The window's size on the screen, with equal scales in the plane.
  get size() {
    const [across, up] = this.data.window.map(([low, high]) => high - low);
    const room = Math.max(this.root.clientWidth - 2 * MARGIN, 1);
    if (!up) return [room, LINE_HEIGHT];
    const scale = Math.min(room / across, PLANE_HEIGHT / up);
    return [Math.max(across * scale, LINE_HEIGHT), Math.max(up * scale, LINE_HEIGHT)];
  }

  toScreen(point, [width, height]) {
    const [x, y = 0.5] = this.data.window.map(([low, high], k) => (point[k] - low) / (high - low));
    return [MARGIN + x * width, MARGIN + (1 - y) * height];
  }

  click({ clientX, clientY }) {
    const { size } = this;
    const box = this.picture.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top];
    const gaps = this.value.map((point) => this.toScreen(point, size)).map(([px, py]) => Math.hypot(px - x, py - y));
    const nearest = Math.min(...gaps);
    const shares = [(x - MARGIN) / size[0], 1 - (y - MARGIN) / size[1]];
    if (nearest <= REACH) {
      if (this.value.length > 1) this.commit(this.value.toSpliced(gaps.indexOf(nearest), 1));
    } else if (this.value.length < this.data.most && shares.every((share) => share > 0.001 && share < 0.999)) {
      // Short numbers keep the link short.
      const point = this.data.window.map(([low, high], k) => {
        const digits = Math.min(100, Math.max(0, 4 - Math.floor(Math.log10(high - low))));
        return Number((low + shares[k] * (high - low)).toFixed(digits));
      });
      this.commit([...this.value, point]);
    }
  }

  render() {
    const { size } = this;
    const [width, height] = size;
    this.picture.setAttribute("width", width + 2 * MARGIN);
    this.picture.setAttribute("height", height + 2 * MARGIN);
    const dots = this.value.map((point) => this.toScreen(point, size)).map(([cx, cy]) => svg("circle", { cx, cy, r: 4 }));
    this.picture.replaceChildren(svg("rect", { x: MARGIN, y: MARGIN, width, height }), ...dots);
  }

  close() {
    this.sizer.disconnect();
  }
}

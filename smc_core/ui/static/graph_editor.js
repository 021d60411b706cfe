// A graph on a canvas, which stays quick at thousands of nodes.
// Its value is { labels, places, edges }, with edges as pairs of indices.
import { button, element, themeColor } from "./dom.js";
import { Editor } from "./editor.js";

const HEIGHT = 300;
const PLAIN = "#8a9099";
const DRAG_PIXELS = 4;
const MAX_LABELLED = 60;

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1);
  const t = Math.min(1, Math.max(0, along));
  return Math.hypot(x - ax - t * (bx - ax), y - ay - t * (by - ay));
}

export default class GraphEditor extends Editor {
  view = { x: 0, y: 0, zoom: 1 };
  selected = null; // { node: index } or { edge: its two ends }

  constructor(root, bridge) {
    super(root, bridge);
    this.canvas = element("canvas", { tabIndex: 0, ariaLabel: "Graph editor", className: "smc-canvas" });
    this.canvas.style.height = `${HEIGHT}px`;
    this.removeButton = button("Remove", "Remove the selected node or edge (Delete)", () => this.remove());
    this.legend = element("div", { className: "smc-tools smc-legend" });
    root.className = "smc-editor";
    root.append(
      element("div", { className: "smc-tools" },
        this.removeButton, this.undoButton,
        button("Clear", "Remove every node", () => this.commit({ labels: [], places: [], edges: [] })),
        button("+", "Zoom in", () => this.zoomBy(1.5)),
        button("−", "Zoom out", () => this.zoomBy(1 / 1.5)),
        button("Fit", "Show the whole graph", () => this.zoomBy(0)),
        element("small", {}, "Click a space to add a node, or two nodes to join or part them. Drag to move.")),
      this.canvas, this.legend);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === "Delete" || key === "Backspace") this.remove();
      if (key === "z" && (ctrlKey || metaKey)) this.undoButton.click();
    };
    this.sizer = new ResizeObserver(() => this.value && this.render());
    this.sizer.observe(root);
  }

  update(data) {
    if (data.seen >= this.stamp && data.value.labels.length !== this.value?.labels.length) this.selected = null;
    super.update(data);
  }

  send(value) {
    this.selected = null;
    super.send(value);
  }

  // The square [−1, 1]² is stretched a little, to use a wide canvas.
  get scale() {
    const down = (HEIGHT / 2 - 20) * this.view.zoom;
    return [Math.min(1.8 * down, (this.width / 2 - 24) * this.view.zoom), -down];
  }

  toScreen([x, y], [sx, sy] = this.scale) {
    return [this.width / 2 + this.view.x + x * sx, HEIGHT / 2 + this.view.y + y * sy];
  }

  toGraph([x, y], [sx, sy] = this.scale) {
    return [(x - this.width / 2 - this.view.x) / sx, (y - HEIGHT / 2 - this.view.y) / sy];
  }

  zoomBy(factor) {
    const { x, y, zoom } = this.view;
    this.view = factor ? { x: x * factor, y: y * factor, zoom: zoom * factor } : { x: 0, y: 0, zoom: 1 };
    this.render();
  }

  nodeAt([x, y]) {
    const distances = this.points.map(([px, py]) => Math.hypot(px - x, py - y));
    const nearest = Math.min(...distances);
    return nearest < this.radius + 4 ? distances.indexOf(nearest) : null;
  }

  press({ offsetX, offsetY, pointerId }) {
    this.canvas.setPointerCapture(pointerId);
    const from = [offsetX, offsetY];
    this.drag = { from, node: this.nodeAt(from), view: this.view };
  }

  move({ offsetX, offsetY }) {
    const { drag } = this;
    if (!drag) {
      this.canvas.title = this.value.labels[this.nodeAt([offsetX, offsetY])] ?? "";
      return;
    }
    const [dx, dy] = [offsetX - drag.from[0], offsetY - drag.from[1]];
    drag.moved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
    if (!drag.moved) return;
    if (drag.node === null) this.view = { ...drag.view, x: drag.view.x + dx, y: drag.view.y + dy };
    else drag.places = this.value.places.with(drag.node, this.toGraph([offsetX, offsetY]));
    this.render();
  }

  release({ offsetX, offsetY }) {
    const { drag } = this;
    this.drag = null;
    if (drag?.places) this.commit({ ...this.value, places: drag.places });
    else if (drag && !drag.moved) this.click([offsetX, offsetY], drag.node);
  }

  click(point, node) {
    const before = this.selected;
    const edge = this.value.edges.find(([u, v]) => distanceToSegment(point, this.points[u], this.points[v]) < 4);
    if (node !== null && before?.node !== undefined && before.node !== node) return this.toggleEdge(before.node, node);
    if (node !== null) this.selected = before?.node === node ? null : { node };
    else if (edge) this.selected = { edge };
    else if (before) this.selected = null;
    else return this.addNode(this.toGraph(point));
    this.render();
  }

  addNode(place) {
    const { labels, places, edges } = this.value;
    if (labels.length >= this.data.most) return;
    let number = labels.length;
    while (labels.includes(`${number}`)) number++;
    this.commit({ labels: [...labels, `${number}`], places: [...places, place], edges });
  }

  toggleEdge(a, b) {
    const { edges } = this.value;
    const others = edges.filter((ends) => !(ends.includes(a) && ends.includes(b)));
    this.commit({ ...this.value, edges: others.length < edges.length ? others : [...edges, [a, b]] });
  }

  remove() {
    if (!this.selected) return;
    const { node, edge } = this.selected;
    if (edge) return this.toggleEdge(...edge);
    const { labels, places, edges } = this.value;
    this.commit({
      labels: labels.toSpliced(node, 1),
      places: places.toSpliced(node, 1),
      edges: edges.filter((ends) => !ends.includes(node)).map((ends) => ends.map((k) => k - (k > node))),
    });
  }

  render() {
    const { canvas, value: { labels, edges }, data: { groups } } = this;
    this.width = canvas.clientWidth;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, HEIGHT * devicePixelRatio];
    const { scale } = this;
    this.points = (this.drag?.places ?? this.value.places).map((place) => this.toScreen(place, scale));
    this.radius = Math.min(9, Math.max(1.5, (45 * this.view.zoom) / Math.sqrt(labels.length)));
    const pen = canvas.getContext("2d");
    const ink = themeColor(this.root, "text-color");
    pen.scale(devicePixelRatio, devicePixelRatio);

    const stroke = (pairs, strokeStyle, lineWidth) => {
      Object.assign(pen, { strokeStyle, lineWidth });
      for (const [u, v] of pairs) {
        pen.beginPath();
        pen.moveTo(...this.points[u]);
        pen.lineTo(...this.points[v]);
        pen.stroke();
      }
    };
    stroke(edges, `${PLAIN}${edges.length > 500 ? "55" : "aa"}`, 1);
    if (this.selected?.edge) stroke([this.selected.edge], ink, 3);

    const colors = new Map(groups.flatMap((group) => group.labels.map((label) => [label, group.color])));
    Object.assign(pen, { strokeStyle: ink, lineWidth: 3, font: `11px ${themeColor(this.root, "font")}` });
    this.points.forEach(([x, y], k) => {
      pen.beginPath();
      pen.arc(x, y, this.radius, 0, 2 * Math.PI);
      pen.fillStyle = colors.get(labels[k]) ?? PLAIN;
      pen.fill();
      if (k === this.selected?.node) pen.stroke();
      pen.fillStyle = ink;
      if (labels.length <= MAX_LABELLED * this.view.zoom ** 2) pen.fillText(labels[k], x + this.radius + 1, y - 4, 90);
    });

    this.removeButton.disabled = !this.selected;
    this.legend.replaceChildren(
      element("span", {}, `${labels.length} nodes, ${edges.length} edges`),
      ...groups.map(({ name, color, labels: members }) =>
        element("span", {}, element("i", { style: `background: ${color}` }), `${name} (${members.length})`)));
  }

  close() {
    this.sizer.disconnect();
  }
}

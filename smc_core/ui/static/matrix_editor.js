// A matrix of texts, shown twice: as cells to click or type in, and as a bipartite graph.
import { button, element, svg } from "./dom.js";
import { Editor } from "./editor.js";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GRAPH = { width: 480, height: 220, margin: 24 };

export default class MatrixEditor extends Editor {
  typing = false;
  chosenRow = null;

  constructor(root, bridge) {
    super(root, bridge);
    this.modes = [false, true].map((typing) =>
      button(typing ? "Type" : "Click", typing ? "Type any number into a cell" : "A click turns a cell on or off", () => {
        this.typing = typing;
        this.render();
      }));
    this.shrink = button("− row", "Remove the last row and column", () => this.resize(-1));
    this.grow = button("+ row", "Add a row and a column", () => this.resize(1));
    this.cells = element("div", { className: "smc-cells" });
    this.graph = svg("svg", { class: "smc-bipartite", viewBox: `0 0 ${GRAPH.width} ${GRAPH.height}` });
    root.className = "smc-editor";
    root.append(
      element("div", { className: "smc-tools" }, ...this.modes, this.shrink, this.grow,
        button("Clear", "Set every entry to 0", () => this.rewrite(() => "0")),
        button("Fill", "Set every entry to 1", () => this.rewrite(() => "1")),
        this.undoButton,
        element("small", {}, "In the graph, click an edge to remove it, or a row and then a column to join them.")),
      element("div", { className: "smc-pair" }, this.cells, this.graph));
  }

  rewrite(entry, size = this.value.length) {
    const indices = [...Array(size).keys()];
    this.commit(indices.map((i) => indices.map((j) => entry(i, j))));
  }

  resize(change) {
    this.rewrite((i, j) => this.value[i]?.[j] ?? (i === j ? "1" : "0"), this.value.length + change);
  }

  set(row, column, text) {
    this.rewrite((i, j) => (i === row && j === column ? text : this.value[i][j]));
  }

  toggle(row, column) {
    this.set(row, column, Number(this.value[row][column]) ? "0" : "1");
  }

  render() {
    const size = this.value.length;
    this.modes.forEach((mode, typing) => (mode.ariaPressed = this.typing === !!typing));
    this.shrink.disabled = size <= 1;
    this.grow.disabled = size >= this.data.most;
    // Cells are rebuilt only when their number changes, so that the caret stays where it is.
    if (this.cells.children.length !== size * size) {
      this.cells.replaceChildren(...this.value.flatMap((row, i) => row.map((_, j) => this.cell(i, j))));
    }
    this.cells.style.setProperty("--size", size);
    this.cells.classList.toggle("typing", this.typing);
    this.value.flat().forEach((text, k) => {
      const cell = this.cells.children[k];
      if (!cell.dataset.dirty) cell.value = text;
      cell.readOnly = !this.typing;
      cell.title = `${cell.ariaLabel}: ${text}`;
      cell.classList.toggle("on", Number(text) !== 0);
    });
    this.renderGraph(size);
  }

  cell(i, j) {
    const cell = element("input", { ariaLabel: `row ${i + 1}, column ${j + 1}`, autocomplete: "off" });
    cell.onclick = () => this.typing || this.toggle(i, j);
    cell.onkeydown = ({ key }) => !this.typing && key === "Enter" && this.toggle(i, j);
    cell.onfocus = () => this.typing && cell.select();
    cell.oninput = () => (cell.dataset.dirty = true);
    cell.onchange = () => {
      const text = cell.value.trim().replace("−", "-") || "0";
      const valid = NUMBER.test(text) && Number.isFinite(Number(text));
      cell.setCustomValidity(valid ? "" : "Type a number, such as 2 or 0.5.");
      if (!cell.reportValidity()) return;
      delete cell.dataset.dirty;
      this.set(i, j, text);
    };
    return cell;
  }

  renderGraph(size) {
    const { width, height, margin } = GRAPH;
    const x = (k) => margin + ((k + 0.5) * (width - margin)) / size;
    const radius = Math.min(11, (0.45 * (width - margin)) / size);
    const [top, bottom] = [radius + 2, height - radius - 2];
    const edges = this.value.flatMap((row, i) => row.flatMap((text, j) => {
      if (!Number(text)) return [];
      const edge = svg("line", { x1: x(i), y1: top, x2: x(j), y2: bottom, "data-edge": `${i + 1}-${j + 1}` });
      edge.onclick = () => this.toggle(i, j);
      return [edge];
    }));
    const node = (k, y, name, chosen, onclick) => Object.assign(
      svg("g", { class: chosen ? "chosen" : "", "data-node": `${name} ${k + 1}` },
        svg("circle", { cx: x(k), cy: y, r: radius }), svg("text", { x: x(k), y, "font-size": radius * 1.1 }, k + 1)),
      { onclick });
    const nodes = this.value.flatMap((_, k) => [
      node(k, top, "row", k === this.chosenRow, () => {
        this.chosenRow = k === this.chosenRow ? null : k;
        this.render();
      }),
      node(k, bottom, "column", false, () => this.chosenRow !== null && this.chosenRow < size && this.toggle(this.chosenRow, k)),
    ]);
    const side = (name, y) => svg("text", { class: "side", transform: `translate(8 ${y}) rotate(-90)` }, name);
    this.graph.replaceChildren(...edges, ...nodes, side("rows", 18), side("columns", height - 28));
  }
}

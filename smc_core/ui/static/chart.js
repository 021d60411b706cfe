// One panel: a plotly chart in the page's theme, under a title and legend that wrap like text.
import { element, themeColor } from "./dom.js";

const GRID = "rgba(138, 144, 153, 0.2)";
const PINNED = "0, 160, 119";

await new Promise((onload, onerror) => {
  const src = new URL("../smc_core.ui.browser.plotly/plotly.min.js", import.meta.url);
  document.head.append(element("script", { src, onload, onerror }));
});

function ghost(trace, label) {
  const color = `rgb(${PINNED})`;
  return {
    ...trace,
    name: label ? `pinned: ${label}` : "pinned",
    line: { ...trace.line, color, width: 1.5, dash: "dot" },
    marker: { ...trace.marker, color, opacity: 0.5 },
    fillcolor: `rgba(${PINNED}, 0.12)`,
    showlegend: false,
  };
}

function spanning(axis, other) {
  if (!axis.range || !other?.range || axis.range[0] > axis.range[1] || axis.type !== other.type) return axis;
  return { ...axis, range: [Math.min(axis.range[0], other.range[0]), Math.max(axis.range[1], other.range[1])] };
}

function legendEntry(trace) {
  const filled = trace.fill || trace.type === "bar";
  const shape = filled ? "area" : trace.mode === "markers" ? "dot" : "line";
  const swatch = element("i", { className: `${shape} ${trace.marker?.symbol ?? trace.line?.dash ?? ""}` });
  swatch.style.color = trace.fillcolor ?? trace.line?.color ?? trace.marker?.color;
  return element("span", {}, swatch, trace.name);
}

export class Chart {
  heading = element("figcaption");
  plot = element("div", { className: "smc-plot" });
  cursor = element("div", { className: "smc-cursor", hidden: true });
  root = element("figure", {}, this.heading, element("div", { className: "smc-stage" }, this.plot, this.cursor));
  visible = true;

  // The owner is told to `redraw()`, to `seekTo(x)` and to `zoom(range)`.
  constructor(name, owner) {
    this.name = this.root.dataset.panel = name;
    this.owner = owner;
    this.sizer = new ResizeObserver(([entry]) => {
      if (this.width && entry.contentRect.width !== this.width) this.invalidate();
    });
    this.watcher = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      owner.redraw();
    });
    this.sizer.observe(this.root);
    this.watcher.observe(this.root);
  }

  configure(panel, meaning) {
    this.panel = panel;
    // Zoom outlives a new run, unless the axes have come to mean something else.
    const revision = JSON.stringify([meaning, panel.title, panel.x]);
    if (revision !== this.revision) this.zoomed = null;
    this.revision = revision;
    this.root.style.setProperty("--span", panel.width);
    this.root.style.setProperty("--rows", panel.rows);
    this.root.classList.toggle("narrow", panel.width <= 3);
    this.plot.style.height = `${panel.height}px`;
    this.heading.title = panel.help;
    this.entries = null;
    this.showLegend(panel.traces);
    this.invalidate();
  }

  // A frame may take a trace out of the legend, once it is known that there is nothing to draw.
  showLegend(traces) {
    const named = Object.values(traces).filter((t) => t.name && t.showlegend !== false && t.type !== "heatmap");
    if (named.length === this.entries) return;
    this.entries = named.length;
    this.heading.replaceChildren(element("b", {}, this.panel.title), ...named.map(legendEntry));
  }

  invalidate() {
    this.drawn = this.width = null;
    this.owner.redraw();
  }

  // Read before any chart draws: measuring between drawings forces a layout each time.
  measure() {
    if (this.width) return;
    this.width = this.root.getBoundingClientRect().width;
    const size = 0.8 * parseFloat(getComputedStyle(this.root).fontSize);
    this.font = { color: themeColor(this.root, "text-color"), family: themeColor(this.root, "font"), size };
  }

  draw(state, pinned, label, cursor) {
    // Redrawing under a zoom box would take it from the user's hand.
    const waiting = (this.plot.data && !this.visible) || this.plot._dragging || !this.width;
    if (!waiting && (this.drawn?.state !== state || this.drawn?.pinned !== pinned)) {
      const { layout, ...traces } = state;
      this.showLegend(traces);
      const kept = this.panel.pinned.filter((name) => pinned?.[name]);
      const data = [
        ...kept.map((name) => ({ ...ghost(pinned[name], label), uid: `pinned-${name}` })),
        ...Object.entries(traces).map(([uid, trace]) => ({ showlegend: !!trace.name, ...trace, uid })),
      ];
      const first = !this.plot.data;
      // Given a config, plotly measures the page again, which forces a layout for every chart.
      Plotly.react(this.plot, data, this.layout(layout, kept.length ? pinned.layout : {}), first ? this.config : undefined);
      if (first) this.listen();
      this.drawn = { state, pinned };
      this.root.dispatchEvent(new Event("smc-drawn", { bubbles: true }));
    }
    this.placeCursor(cursor);
  }

  layout(own, pinned) {
    const { font } = this;
    const axis = (given) => ({
      gridcolor: GRID, linecolor: GRID, zeroline: false, exponentformat: "SI", automargin: false,
      ...structuredClone(given),
      title: { font: { size: font.size }, standoff: 4, ...given.title },
    });
    const [xaxis, yaxis] = ["xaxis", "yaxis"].map((name) => axis(spanning(own[name], pinned[name])));
    if (this.zoomed) xaxis.range = [...this.zoomed];
    const room = (given, ticks) => (given.visible === false ? 0.3 : ticks + (given.title.text ? 1.3 : 0)) * font.size;
    const colorbar = Object.values(this.panel.traces).some((trace) => trace.colorbar && trace.showscale !== false);
    return {
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false, hovermode: "closest",
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a9099", activecolor: font.color },
      ...structuredClone(own),
      font, xaxis, yaxis, uirevision: this.revision, width: this.width, height: this.panel.height,
      margin: { l: room(yaxis, 3.2), b: room(xaxis, 1.6), t: 6, r: colorbar ? 60 : 16, autoexpand: false, ...own.margin },
    };
  }

  config = {
    displaylogo: false,
    showTips: false,
    doubleClick: "reset",
    modeBarButtons: [[
      "resetScale2d",
      { name: "png", title: "Save as PNG", icon: Plotly.Icons.camera, click: () => this.save("png") },
      { name: "svg", title: "Save as SVG", icon: Plotly.Icons.disk, click: () => this.save("svg") },
    ]],
  };

  listen() {
    this.plot.on("plotly_click", ({ points }) => this.panel.timeline && this.owner.seekTo(points[0].x));
    this.plot.on("plotly_relayout", (change) => {
      if (!this.panel.timeline || !Object.keys(change).some((key) => key.startsWith("xaxis"))) return;
      this.owner.zoom("xaxis.range[0]" in change ? [...this.plot.layout.xaxis.range] : null);
    });
  }

  placeCursor(at) {
    const { xaxis, yaxis } = this.plot._fullLayout ?? {};
    const left = this.panel.timeline && at != null && xaxis ? xaxis.d2p(at) : -1;
    this.cursor.hidden = !(left >= 0 && left <= xaxis._length);
    if (this.cursor.hidden) return;
    this.cursor.style.cssText = `top:${yaxis._offset}px;height:${yaxis._length}px;translate:${xaxis._offset + left}px`;
  }

  // A saved figure stands alone, so it gets its title, legend and background back.
  save(format) {
    const layout = {
      ...this.plot.layout, showlegend: true, title: { text: this.panel.title },
      paper_bgcolor: themeColor(this.root, "background-color"), font: { ...this.font, size: 16 },
      margin: { l: 80, r: 30, t: 60, b: 70 },
    };
    const options = { format, filename: this.name, width: 960, height: 540, scale: format === "png" ? 2 : 1 };
    Plotly.downloadImage({ data: this.plot.data, layout }, options);
  }

  close() {
    this.sizer.disconnect();
    this.watcher.disconnect();
    Plotly.purge(this.plot);
    this.root.remove();
  }
}

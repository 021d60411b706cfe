// The player owns the clock and the frames received, and asks the server for more when it runs low.
// It knows nothing of any model: Python makes every figure and every number.
import { Chart } from "./chart.js";
import { csv } from "./csv.js";
import { download, element, themeColor } from "./dom.js";
import { Head, Tape } from "./tape.js";
import { Transport } from "./transport.js";

const SECONDS_AHEAD = 3;
const FILL_AHEAD = 10;
const RETRY_MS = 2000;
const QUIET_MS = 400; // work shorter than this shows no progress bar
const SETTING_EVENTS = ["keydown", "pointerup"];

export default class Player {
  charts = new Map();
  pins = new Map(); // by show, so that each view keeps its own
  position = 0; // the frame wanted, with its fraction
  playing = true;
  requests = Date.now();

  constructor(root, bridge) {
    this.root = root;
    this.bridge = bridge;
    this.transport = new Transport(this);
    this.grid = element("div", { className: "smc-grid" });
    const { buttons, status, stats, caption } = this.transport;
    root.className = "smc-player";
    root.append(buttons, status, stats, this.grid, caption);
    document.addEventListener("keydown", this.onKey);
    for (const type of SETTING_EVENTS) document.addEventListener(type, this.makeWay, true);
    this.retry = setInterval(() => this.redraw(), RETRY_MS / 4);
  }

  update(reply) {
    if (reply.cue && reply.cue.stage !== this.reply?.cue?.stage) this.follow(reply.cue);
    if (reply.run !== this.tape?.run) this.begin(reply);
    const before = this.tape.received;
    this.tape.receive(reply);
    if (this.tape.received > Math.max(before, 1)) this.waitingSince = performance.now();
    if (reply.answers === this.requests) this.askedAt = null;
    this.reply = reply;
    const ink = themeColor(this.root, "text-color");
    if (ink !== this.ink) this.charts.forEach((chart) => chart.invalidate());
    this.ink = ink;
    this.redraw();
  }

  // Each run of a lesson plays from its start, over the run before it or over nothing.
  follow({ pin }) {
    this.pins.clear();
    if (pin && this.head?.tape.done) this.togglePin();
    this.restart();
  }

  // A new run plays from its start, unless the user has paused to compare runs at one frame.
  begin({ run, show }) {
    if (!this.paused || show !== this.tape?.show || this.tape.scene?.kind !== "play") this.restart();
    this.tape = new Tape(run, show);
    this.askedAt = this.cancelled = this.saving = null;
    this.waitingSince = performance.now();
  }

  redraw() {
    this.nextTick ??= requestAnimationFrame((now) => {
      this.nextTick = null;
      if (this.tape) this.tick(now);
    });
  }

  tick(now) {
    const { tape } = this;
    if (this.head?.tape === tape && now < this.resumeAt) return this.redraw();
    // The old picture stays until the new one can replace it, so that no frame is blank.
    if (tape.frames.length || (tape.scene && (tape.done || now - this.waitingSince > QUIET_MS))) {
      if (this.head?.tape !== tape) this.stage();
      else this.advance((now - this.tickedAt) / 1000);
      this.draw();
    }
    if (this.saving && (tape.done || !tape.scene.n_frames)) this.finishSaving();
    this.tickedAt = now;
    this.ask(now);
    this.transport.showStatus(this.status(now));
    this.root.classList.toggle("stale", this.head?.tape !== tape && (this.cancelled || now - this.waitingSince > QUIET_MS));
    this.root.classList.toggle("failed", !!this.reply.error && !tape.frames.length);
    if (this.playing && this.position < tape.last) this.redraw();
  }

  stage() {
    const { panels } = this.tape.scene;
    for (const [name, chart] of this.charts) {
      if (!(name in panels)) this.charts.delete(name) && chart.close();
    }
    Object.entries(panels).forEach(([name, panel], order) => {
      if (!this.charts.has(name)) this.charts.set(name, new Chart(name, this));
      const chart = this.charts.get(name);
      chart.configure(panel, this.tape.show);
      if (this.grid.children[order] !== chart.root) this.grid.insertBefore(chart.root, this.grid.children[order]);
    });
    this.head = new Head(this.tape);
    this.resumeAt = 0;
    this.root.dataset.run = this.tape.run;
  }

  get rate() {
    return this.tape.scene.rate * Number(this.transport.speed.value);
  }

  advance(seconds) {
    const { tape } = this;
    if (this.playing && tape.frames.length) {
      const from = Math.floor(this.position);
      const wanted = tape.scene.kind === "play" ? this.position + Math.min(seconds, 0.25) * this.rate : Infinity;
      this.position = Math.max(this.position, Math.min(wanted, tape.last));
      const hold = tape.frames.findIndex((frame, i) => frame.hold && i > from && i <= this.position);
      if (hold >= 0) [this.position, this.playing] = [hold, false];
    }
    if (tape.done && this.position >= tape.last) [this.position, this.playing] = [Math.max(tape.last, 0), false];
  }

  draw() {
    const { tape } = this;
    const index = Math.min(Math.floor(this.position), tape.last);
    const frame = tape.frames[index] ?? { caption: "", stats: {}, position: "", warning: false };
    const pin = this.pins.get(tape.show);
    const panels = this.head.seek(index);
    this.charts.forEach((chart) => chart.measure());
    for (const [name, chart] of this.charts) {
      // A pinned run shows its whole course on a timeline, and elsewhere keeps step with this one.
      const whole = chart.panel.timeline || tape.scene.kind !== "play";
      const pinned = pin && pin.tape !== tape ? (whole ? pin.end.seek(Infinity) : pin.now.seek(index))[name] : null;
      chart.draw(panels[name], pinned, pin?.tape.scene.label, frame.cursor);
    }
    if (frame !== this.frame) this.transport.showFrame((this.frame = frame));
    const length = tape.done ? tape.frames.length : Math.max(tape.scene.n_frames ?? 0, tape.frames.length);
    const { playing } = this;
    this.transport.showState({
      scene: tape.scene, playing, index: Math.floor(this.position), length, seeded: this.reply.seeded, pinned: pin?.tape,
    });
    const [finished, held] = [tape.done && index === tape.last, !!frame.hold && !playing];
    const { rate, n_frames } = tape.scene;
    Object.assign(this.root.dataset, { frame: index, finished, held, rate, endless: n_frames == null });
    if ((finished || held) && this.reply.cue?.stage >= 0 && !this.reply.error && this.reported !== tape) {
      this.reported = tape;
      this.bridge.setStateValue("ended", { run: tape.run, stats: frame.stats, number: Date.now() });
    }
  }

  // How many items should be here by now, and how many to ask for when there are fewer.
  get appetite() {
    const { tape } = this;
    const needed = Math.floor(this.position) + 3; // one past this frame, to learn if it is the last
    if ((this.saving || this.pins.get(tape.show)?.tape === tape) && tape.scene.n_frames) return [Infinity, tape.received + 100];
    if (!this.playing || !tape.scene) return [needed, needed + FILL_AHEAD];
    if (tape.scene.kind !== "play") return [Infinity, tape.received + FILL_AHEAD];
    const ahead = Math.ceil(SECONDS_AHEAD * this.rate);
    return [needed + ahead / 2, needed + ahead + 1];
  }

  ask(now) {
    const [needed, wanted] = this.appetite;
    this.hungry = !this.tape.done && !this.cancelled && this.tape.received < needed;
    if (!this.hungry) this.waitingSince = now;
    else if (!this.askedAt || now - this.askedAt > RETRY_MS) this.send({ wanted });
  }

  send(request) {
    this.askedAt = performance.now();
    const { run, received } = this.tape;
    this.bridge.setStateValue("request", { run, offset: received, number: ++this.requests, ...request });
  }

  status(now) {
    const { error, compiling, doing, fraction } = this.reply;
    if (error) return { kind: "error", text: error };
    if (this.cancelled) return { kind: "cancelled", text: "Cancelled." };
    if (!this.hungry || this.position < this.tape.last) return null;
    if (this.head && now - this.waitingSince < QUIET_MS) return null;
    const text = compiling ? "Compiling this lab's kernels. This happens once per install." : doing || "Working";
    return { kind: "working", text, fraction };
  }

  setPlaying(playing, position = this.position) {
    if (playing) this.cancelled = false;
    Object.assign(this, { playing, paused: !playing, position, tickedAt: performance.now() });
    this.redraw();
  }

  toggle() {
    if (this.tape.done && this.position >= this.tape.last) this.restart();
    else this.setPlaying(!this.playing, Math.floor(this.position));
  }

  restart() {
    this.setPlaying(true, 0);
  }

  pauseAt(index) {
    this.setPlaying(false, Math.max(0, index));
  }

  step(frames) {
    this.pauseAt(Math.floor(this.position) + frames);
  }

  seekTo(x) {
    const index = this.tape.frames.findIndex((frame) => frame.cursor >= x);
    if (index >= 0) this.pauseAt(index);
  }

  zoom(range) {
    for (const chart of this.charts.values()) {
      if (chart.panel.timeline) Object.assign(chart, { zoomed: range }).invalidate();
    }
  }

  reseed() {
    this.bridge.setTriggerValue("reseed", true);
  }

  togglePin() {
    const { tape } = this.head;
    if (!this.pins.delete(tape.show)) this.pins.set(tape.show, { tape, now: new Head(tape), end: new Head(tape) });
    this.redraw();
  }

  // A run with an end is fetched whole first. An endless one is saved as far as it has got.
  save() {
    this.saving = this.head.tape === this.tape;
    this.redraw();
  }

  finishSaving() {
    this.saving = false;
    const ending = (tape) => ({ panels: new Head(tape).seek(Infinity), stats: tape.frames.at(-1)?.stats ?? {} });
    const pinned = this.pins.get(this.tape.show)?.tape ?? this.tape;
    download(`${this.tape.show}.csv`, csv({ current: ending(this.tape), ...(pinned !== this.tape && { pinned: ending(pinned) }) }));
  }

  cancel() {
    this.cancelled = true;
    this.send({ wanted: 0, cancel: true });
    this.redraw();
  }

  resume() {
    this.setPlaying(true);
  }

  // Drawing takes most of the browser's time, so it waits while a moved slider is answered.
  makeWay = ({ target }) => {
    if (target.closest?.("[data-testid=stSlider]")) this.resumeAt = performance.now() + QUIET_MS;
  };

  onKey = (event) => {
    const action = { " ": () => this.toggle(), ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1) }[event.key];
    const taken = event.target.closest("input, textarea, select, summary, a, [role=slider], .smc-editor")
      || (event.target.closest("button") && (event.key === " " || !this.root.contains(event.target)));
    if (!action || taken || event.altKey || this.root !== document.querySelector(".smc-player")) return;
    event.preventDefault();
    action();
  };

  close() {
    this.tape = null;
    clearInterval(this.retry);
    document.removeEventListener("keydown", this.onKey);
    for (const type of SETTING_EVENTS) document.removeEventListener(type, this.makeWay, true);
    this.charts.forEach((chart) => chart.close());
  }
}

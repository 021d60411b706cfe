// The player's buttons, scrubber, headline numbers and caption. It holds no state of its own.
import { button, element, svg } from "./dom.js";

const ICONS = {
  Play: "M4 2l10 6-10 6z",
  Pause: "M3 2h4v12H3zM9 2h4v12H9z",
  "Step back": "M13 3L6 8l7 5zM3 3h2v10H3z",
  "Step forward": "M3 3l7 5-7 5zM11 3h2v10h-2z",
  Restart: "M8 2a6 6 0 1 1-6 6h2a4 4 0 1 0 4-4v2.5L3.5 3 8-.5z",
};
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];

function iconButton(name, keys, onclick) {
  const made = button(svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] })), name + keys, onclick);
  made.ariaLabel = name;
  return made;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export class Transport {
  constructor(player) {
    this.play = iconButton("Play", " (space)", () => player.toggle());
    this.pause = iconButton("Pause", " (space)", () => player.toggle());
    this.scrubber = element("input", { type: "range", min: 0, value: 0, ariaLabel: "Scrub" });
    this.scrubber.oninput = () => player.pauseAt(this.scrubber.valueAsNumber);
    this.position = element("output");
    this.speed = element("select", { ariaLabel: "Speed", title: "Playback speed" },
      ...SPEEDS.map((value) => element("option", { value, selected: value === 1 }, `${value}×`)));
    this.reseed = button("New seed", "Run again with other random numbers", () => player.reseed());
    this.pin = button("Pin", "Keep this run, and lay the next over it", () => player.togglePin());
    this.save = button("CSV", "Download this run's numbers", () => player.save());
    this.buttons = element("div", { className: "smc-transport", hidden: true },
      iconButton("Restart", "", () => player.restart()),
      iconButton("Step back", " (←)", () => player.step(-1)),
      this.play, this.pause,
      iconButton("Step forward", " (→)", () => player.step(1)),
      this.scrubber, this.position, this.speed, this.reseed, this.pin, this.save);

    this.doing = element("span");
    this.progress = element("progress");
    this.cancel = button("Cancel", "Stop this work", () => player.cancel());
    this.resume = button("Resume", "Take this work up again", () => player.resume());
    this.status = element("div", { className: "smc-status", role: "status", hidden: true },
      this.doing, this.progress, this.cancel, this.resume);

    this.stats = element("dl", { className: "smc-stats" });
    this.caption = element("p", { className: "smc-caption" });
  }

  showState({ scene, playing, index, length, seeded, pinned }) {
    this.buttons.classList.toggle("still", scene.kind === "still");
    this.buttons.hidden = false;
    this.play.hidden = playing;
    this.pause.hidden = !playing;
    this.speed.hidden = scene.kind !== "play";
    this.reseed.hidden = !seeded;
    this.pin.hidden = !Object.values(scene.panels).some((panel) => panel.pinned.length);
    this.pin.ariaPressed = !!pinned;
    setText(this.pin, pinned ? `Unpin ${pinned.scene.label}`.trim() : "Pin");
    this.scrubber.max = length - 1;
    this.scrubber.value = index;
  }

  showFrame({ caption, stats, position, warning }) {
    setText(this.position, position);
    this.stats.replaceChildren(...Object.entries(stats).map(([label, value]) =>
      element("div", {}, element("dt", {}, label), element("dd", {}, value))));
    this.caption.replaceChildren(...caption.split("**").map((part, i) => (i % 2 ? element("b", {}, part) : part)));
    this.caption.classList.toggle("warning", warning);
  }

  // `status` is null, or { text, fraction, kind } with kind "working", "cancelled" or "error".
  showStatus(status) {
    this.status.hidden = !status;
    if (!status) return;
    setText(this.doing, status.text);
    this.status.dataset.kind = status.kind;
    this.progress.hidden = this.cancel.hidden = status.kind !== "working";
    this.resume.hidden = status.kind !== "cancelled";
    if (status.fraction == null) this.progress.removeAttribute("value");
    else this.progress.value = status.fraction;
  }
}

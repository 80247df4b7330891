// Lanes to click on and zoom into. Playing moves one element; the canvas is drawn only when the view changes.
import { iconButton } from "./controls.js";
import { clamp, drag, fill, h, percent } from "./dom.js";
import { clock } from "./format.js";
import { AXIS, drawLanes, laneHeight } from "./lanes.js";
import { covering } from "./runs.js";

const SHORTEST_VIEW = 10; // Seconds.
const MARK_REACH = 7; // Pixels within which a click is on a mark.
const MOST_HANDLES = 150;

export class Timeline {
  lanes = [];
  /** Each is { row, time, label, lowest, highest, move(time), drop(time) }. */
  handles = [];
  time = 0;
  #frame = 0;

  constructor(duration, seek) {
    this.duration = Math.max(duration, 1);
    this.view = { start: 0, length: this.duration };
    this.canvas = h("canvas", { role: "img", "aria-label": "Timeline" });
    this.playhead = h("div", { class: "playhead" });
    this.tip = h("div", { class: "tip" });
    this.grips = h("div");
    this.names = h("div", { class: "names" });
    this.track = h("div", { class: "track" }, this.canvas, this.grips, this.playhead, this.tip);
    const zooms = h("div", { class: "zooms" },
      iconButton("minus", "Zoom out", () => this.zoom(2)), iconButton("plus", "Zoom in", () => this.zoom(0.5)));
    this.element = h("section", { class: "timeline" }, h("div", {}, zooms, this.names), this.track);
    this.canvas.onpointerdown = (event) => {
      const mark = this.#laneAt(event)?.kind === "marks" && this.#spanAt(event);
      seek(mark ? mark.start : this.#timeAt(event));
      drag(event, (moved) => seek(this.#timeAt(moved)));
    };
    this.canvas.onpointermove = (event) => this.#describe(event);
    this.track.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#drawSoon()).observe(this.canvas);
  }

  show(lanes, handles = this.handles) {
    this.lanes = lanes;
    this.handles = handles;
    const name = (lane) => h("div", { class: lane.kind, style: { height: `${laneHeight(lane)}px` } }, lane.name);
    fill(this.names, lanes.map(name));
    this.canvas.style.height = `${lanes.reduce((sum, lane) => sum + laneHeight(lane), AXIS + 4)}px`;
    this.#drawSoon();
  }

  follow(time) {
    const { start, length } = this.view;
    this.time = time;
    if (time < start || time > start + length) this.#look(time - length / 5, length);
    this.#placePlayhead();
  }

  zoom(factor, around = this.time) {
    const length = clamp(this.view.length * factor, Math.min(SHORTEST_VIEW, this.duration), this.duration);
    this.#look(around - this.#share(around) * length, length);
  }

  #share = (time) => (time - this.view.start) / this.view.length;

  #seconds = (pixels) => (pixels / this.canvas.clientWidth) * this.view.length;

  #placePlayhead() {
    this.playhead.style.left = percent(this.#share(this.time));
  }

  #look(start, length) {
    this.view = { start: clamp(start, 0, this.duration - length), length };
    this.#drawSoon();
  }

  #pan(pixels) {
    this.#look(this.view.start + this.#seconds(pixels), this.view.length);
  }

  #drawSoon() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      drawLanes(this.canvas, this.lanes, this.view);
      this.#placePlayhead();
      const visible = this.handles.filter(({ time }) => this.#share(time) >= 0 && this.#share(time) <= 1);
      fill(this.grips, visible.length <= MOST_HANDLES && visible.map((handle) => this.#grip(handle)));
    });
  }

  #grip(handle) {
    const height = laneHeight(this.lanes[0]);
    const top = AXIS + handle.row * height;
    const style = { left: percent(this.#share(handle.time)), top: `${top}px`, height: `${height}px` };
    const move = (event) => {
      handle.time = clamp(Math.round(this.#timeAt(event)), handle.lowest, handle.highest);
      handle.move(handle.time);
    };
    const onpointerdown = (event) => {
      const from = handle.time;
      drag(event, move, () => handle.time !== from && handle.drop(handle.time));
    };
    return h("div", { class: "grip", title: handle.label, onpointerdown, style });
  }

  #timeAt(event) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return clamp(this.view.start + ((event.clientX - left) / width) * this.view.length, 0, this.duration);
  }

  #laneAt(event) {
    let top = AXIS;
    for (const lane of this.lanes) {
      if (top <= event.offsetY && event.offsetY < top + laneHeight(lane)) return lane;
      top += laneHeight(lane);
    }
  }

  #spanAt(event) {
    const lane = this.#laneAt(event);
    const time = this.#timeAt(event);
    if (lane?.kind !== "marks") return lane && covering(lane.spans, time)[0];
    return lane.spans.find(({ start }) => Math.abs(start - time) <= this.#seconds(MARK_REACH));
  }

  #describe(event) {
    const time = this.#timeAt(event);
    fill(this.tip, h("b", {}, clock(time)), this.#spanAt(event)?.text);
    Object.assign(this.tip.style, { left: percent(this.#share(time)), translate: percent(-this.#share(time)) });
  }

  #wheel(event) {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(deltaY, -40, 40) / 100), this.#timeAt(event));
    else if (event.shiftKey) this.#pan(deltaX + deltaY);
    else if (Math.abs(deltaX) > Math.abs(deltaY)) this.#pan(deltaX);
    else return;
    event.preventDefault();
  }
}

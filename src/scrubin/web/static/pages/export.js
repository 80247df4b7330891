// Exports, with a preview of what will be blanked and a way to mask more.
import { get, playable, post, remove, url } from "../parts/api.js";
import { button, dialog, heading, iconButton, panel } from "../parts/controls.js";
import { clamp, drag, fill, h } from "../parts/dom.js";
import { box } from "../parts/evidence.js";
import { exportForm } from "../parts/exporting.js";
import { TONES, capital, clock, share } from "../parts/format.js";
import { icon } from "../parts/icons.js";
import { link } from "../parts/links.js";
import { covering, stageLanes } from "../parts/runs.js";
import { note, simulated } from "../parts/states.js";
import { nextSeconds, stretchFields, stretchName, stretchOf } from "../parts/stretches.js";
import { Timeline } from "../parts/timeline.js";

const ABOUT =
  "Whatever is not judged to be inside the body is blanked, the border is masked, and sound and metadata are dropped.";

/** Lets a rectangle be dragged over `picture`, and hands it to `drawn`. */
function drawable(picture, drawn) {
  picture.onpointerdown = (first) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    const outline = picture.appendChild(h("div"));
    function area(last) {
      const xs = [first.x, last.x].map((x) => clamp((x - left) / width, 0, 1));
      const ys = [first.y, last.y].map((y) => clamp((y - top) / height, 0, 1));
      return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    }
    drag(first, (moved) => fill(outline, box(area(moved))), (last) => {
      outline.remove();
      if (Math.abs(last.x - first.x) > 4 && Math.abs(last.y - first.y) > 4) drawn(area(last));
    });
  };
}

export default async function exportPage({ id, signal }) {
  const path = `cases/${encodeURIComponent(id)}`;
  const load = () => Promise.all([get(path), get(`${path}/blanked`)]);
  let [review, blanked] = await load();
  const item = review.case;
  let time = Math.floor(item.duration / 2);
  let isPlayable = false;
  let isStale = false;
  const original = h("img", { alt: "As recorded" });
  const exported = h("img", { alt: "As exported" });
  const verdict = h("figcaption");
  const masks = h("div");
  const total = h("span");
  const waiting = h("div", { class: "notice" });
  const keeping = button("check", "Keep a stretch", keep);
  const timeline = new Timeline(item.duration, seek);
  const drawing = h("div", { class: "frame drawable" }, original);

  /** While one pair of frames loads, only the latest place is remembered. */
  function seek(to = time) {
    time = clamp(to, 0, item.duration - 0.1);
    timeline.follow(time);
    const [reason] = covering(blanked, time);
    fill(verdict, `As exported at ${clock(time)}`, reason && `: blanked (${reason.name})`);
    keeping.disabled = !reason || reason.name === "masked";
    isStale = !exported.complete;
    if (!isPlayable || isStale) return;
    const version = review.masks.map((mask) => mask.id).join(); // A new address, so that a new mask is shown.
    original.src = url(`${path}/frame`, { time });
    exported.src = url(`${path}/frame`, { time, deidentified: true, version });
  }

  const fail = (error) => fill(waiting, note("bad", capital(error.message)));
  exported.onload = () => {
    fill(waiting);
    if (isStale) seek();
  };
  exported.onerror = () => get(`${path}/frame`, { time }).catch(fail); // An image does not tell the cause.

  async function refresh() {
    [review, blanked] = await load();
    show();
  }

  function mask(area) {
    const shown = area ? { start: 0, end: item.duration } : nextSeconds(time, item.duration);
    dialog(area ? "Mask this area" : "Blank a stretch", stretchFields(shown), "Mask", (values) => {
      const { start, end } = stretchOf(values, shown);
      return post(`${path}/masks`, { start, end: end >= item.duration ? null : end, area }).then(refresh);
    });
  }

  function keep() {
    const shown = nextSeconds(time, item.duration);
    const about = note("warn", "Do this only for a stretch that you have watched. Undo it on the case's Correct tab.");
    dialog("This stretch is inside the body", [stretchFields(shown), about], "Keep it", (values) =>
      post(`${path}/corrections/label`, { lane: "view", name: "inside", ...stretchOf(values, shown) }).then(refresh));
  }

  function show() {
    const seconds = blanked.reduce((sum, run) => sum + run.end - run.start, 0);
    const spans = blanked.map((run) => ({ ...run, text: capital(run.name), colour: TONES.bad }));
    timeline.show([stageLanes(review)[0], { name: "Blanked", kind: "stages", spans }]);
    const amount = seconds ? `${clock(seconds)} (${share(seconds / item.duration)})` : "No stretch";
    fill(total, `${amount} will be blanked.`);
    fill(masks, review.masks.map(({ id, start, end, area }) =>
      h("div", { class: "run" },
        h("span", {}, area ? "Masked area" : "Blanked stretch"),
        h("small", {}, stretchName({ start, end: end ?? item.duration })),
        iconButton("trash", "Remove mask", () => remove(`${path}/masks/${id}`).then(refresh)))));
    seek();
  }

  playable(item, (text) => fill(waiting, note("accent", text)), signal).then(() => {
    isPlayable = true;
    seek();
  }, fail);
  drawable(drawing, mask);
  show();
  const back = h("a", { class: "button", href: link("case", item.id) }, icon("back"), "Back to the case");
  return [
    heading([`Export ${item.name}`, simulated(item)], ABOUT, back),
    h("div", { class: "sided" },
      panel("Preview", waiting,
        h("div", { class: "pair" },
          h("figure", {}, drawing, h("figcaption", {}, "As recorded. Drag over it to mask an area.")),
          h("figure", {}, h("div", { class: "frame" }, exported), verdict)),
        timeline.element,
        h("div", { class: "row apart" }, total,
          h("div", { class: "row" }, keeping, button("plus", "Blank a stretch", () => mask(null)))), masks,
        note("warn", "The judgement is a model's, and it can miss. Watch an export before you share it.")),
      exportForm(item, signal)),
  ];
}

// The words, following the playhead.
import { fill, h } from "./dom.js";
import { clock, title } from "./format.js";
import { byStart, phaseColour, standingAdvice } from "./runs.js";
import { empty } from "./states.js";

const LEFT_ALONE_MS = 4000; // After a scroll by hand, the list does not follow for so long.

export const line = (kind, time, text, attributes = {}) =>
  h(attributes.onclick ? "button" : "div", { class: `line ${kind}`, ...attributes },
    h("time", {}, clock(time)), h("span", {}, text));

export function commentary(player) {
  let rows = [];
  let current;
  let scrolledAt = -Infinity;
  const byHand = () => (scrolledAt = performance.now());
  const element = h("div", { class: "pane lines", onwheel: byHand, ontouchmove: byHand });

  function follow(time) {
    const row = rows.findLast((each) => each.start <= time + 0.01)?.node;
    if (row === current) return;
    current?.classList.remove("now");
    row?.classList.add("now");
    current = row;
    if (performance.now() - scrolledAt > LEFT_ALONE_MS) centre();
  }

  const centre = () => element.scrollTo({ top: (current?.offsetTop ?? 0) - element.clientHeight / 2.5 });

  const rowAt = (kind, start, text, style = {}) =>
    ({ start, node: line(kind, start, text, { style, onclick: () => player.seek(start) }) });

  function show(review) {
    const tone = (run) => ({ "--tone": phaseColour(review, run.name) });
    rows = [
      ...review.lanes.phase.map((run) => rowAt("phase", run.start, title(run.name), tone(run))),
      ...review.words.map((run) => rowAt("words", run.start, run.name)),
      ...standingAdvice(review).map((feedback) => rowAt("advice", feedback.start, feedback.text)),
    ].sort(byStart);
    const why = review.case.pack
      ? "The narrator speaks only when it has evidence of the operative field."
      : "This case has no pack. Label it under Correct.";
    fill(element, rows.length ? rows.map((each) => each.node) : empty("comment", "No commentary", why));
    follow(player.time);
  }

  player.watch(follow);
  new ResizeObserver(centre).observe(element);
  return { element, show };
}

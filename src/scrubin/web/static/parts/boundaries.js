// The timeline's handles for the boundaries of phases and steps.
import { clock, title } from "./format.js";

/** Dragging changes the review's runs, and `redraw` shows it. */
export function boundaries(review, redraw, change) {
  return ["phase", "step"].flatMap((lane, row) => {
    const runs = review.lanes[lane];
    return runs.flatMap((run, index) => {
      const [previous, next] = [runs[index - 1], runs[index + 1]];
      const edges = [[run.end, run, next?.start === run.end ? next : null]];
      if (previous?.end !== run.start) edges.unshift([run.start, null, run]);
      return edges.map(([at, before, after]) => ({
        row, time: at, label: `${title(lane)} boundary at ${clock(at)}`,
        lowest: before ? before.start + 1 : (previous?.end ?? 0),
        highest: after ? after.end - 1 : (next?.start ?? review.case.duration),
        move(time) {
          if (before) before.end = time;
          if (after) after.start = time;
          redraw(time);
        },
        drop: (to) => change("boundary", { lane, at, to }),
      }));
    });
  });
}

// The fields for a stretch of time, which is { start, end } in seconds.
import { field, input } from "./controls.js";
import { h } from "./dom.js";
import { clock } from "./format.js";

// A fraction needs a colon before it, since 1.15 is far more often meant as 1:15.
const CLOCK = {
  pattern: "\\d+((:[0-5]?\\d){1,2}(\\.\\d+)?)?", required: true, class: "time",
  title: "Minutes and seconds with a colon, such as 1:15",
};

const parseClock = (text) => text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);

export const stretchFields = ({ start, end }) =>
  h("div", { class: "pair" },
    field("From", input("start", clock(start), CLOCK)), field("To", input("end", clock(end), CLOCK)));

/** A time that was left as shown keeps its fraction of a second. */
export function stretchOf(values, shown) {
  const time = (key) => (values[key] === clock(shown[key]) ? shown[key] : parseClock(values[key]));
  return { start: time("start"), end: time("end") };
}

export const nextSeconds = (time, duration) =>
  ({ start: Math.floor(time), end: Math.min(Math.floor(time) + 5, duration) });

export const stretchName = ({ start, end }) => `${clock(start)}–${clock(end)}`;

// Draws a timeline's lanes. A lane is { name, spans, kind }, and a span is { start, end, colour, text }.
import { TONES, clock } from "./format.js";

// Lengths are in pixels.
export const AXIS = 22;
const HEIGHTS = { stages: 28, bars: 17, marks: 20 };
/** Steps that suit an axis of time, in seconds. */
export const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];

export const laneHeight = (lane) => HEIGHTS[lane.kind];

function drawAxis(pen, view, width, height) {
  const step = TICKS.find((each) => (each / view.length) * width >= 80) ?? TICKS.at(-1);
  for (let time = Math.ceil(view.start / step) * step; time < view.start + view.length; time += step) {
    const x = Math.round(((time - view.start) / view.length) * width);
    pen.fillStyle = TONES.line;
    pen.fillRect(x, 6, 1, height);
    pen.fillStyle = TONES.muted;
    if (x < width - 44) pen.fillText(clock(time), x + 5, 11);
  }
}

function drawSpan(pen, kind, span, left, right, top, height) {
  pen.fillStyle = span.colour;
  if (kind === "marks") {
    const middle = top + height / 2;
    pen.fill(new Path2D(`M${left} ${middle - 6}l5 6-5 6-5-6z`));
  } else if (kind === "bars" || right - left < 8) {
    const inset = kind === "bars" ? 4 : 2;
    pen.fillRect(left, top + inset, Math.max(right - left, 1), height - 2 * inset);
  } else {
    pen.beginPath();
    pen.roundRect(left + 0.5, top + 2, right - left - 1.5, height - 4, 4);
    pen.fill();
    if (right - left < 36) return; // No room for its name.
    pen.save();
    pen.clip();
    pen.fillStyle = span.ink ?? TONES.dark;
    pen.fillText(span.text, Math.max(left, 0) + 8, top + height / 2 + 0.5);
    pen.restore();
  }
}

export function drawLanes(canvas, lanes, view) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: `500 12px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
  drawAxis(pen, view, width, height);
  const x = (time) => ((time - view.start) / view.length) * width;
  let top = AXIS;
  for (const lane of lanes) {
    let covered = -Infinity;
    for (const span of lane.spans) {
      const [left, right] = [x(span.start), x(span.end)];
      // However long the case, a lane draws at most one span for each pixel.
      if (right < 0 || left > width || right < covered) continue;
      covered = Math.max(right, left + 1);
      drawSpan(pen, lane.kind, span, Math.max(left, -8), Math.min(right, width + 8), top, laneHeight(lane));
    }
    top += laneHeight(lane);
  }
}

// Why a piece of advice was given: frames, the instrument's place and track, and what was observed.
import { get, url } from "./api.js";
import { h, placed, svg } from "./dom.js";
import { adviceName, clock, colour, share, stageName, title, tripletName } from "./format.js";
import { badge } from "./states.js";

const BOX_FOUND_AT = 0.5; // Seconds into a window.
const RATES = {
  speed: (rate) => `${rate.toFixed(2)} widths/s`,
  turns: (rate) => `${Math.round(60 * rate)} reversals/min`,
};

export const box = (area, name, tone = "var(--warn)") =>
  h("div", { class: "box", style: { ...placed(area), "--tone": tone } }, name && h("span", {}, name));

export const adviceFacts = ({ triplet, confidence }) =>
  h("div", { class: "row" },
    badge(adviceName(triplet), "warn"),
    triplet.criticality === "high" && badge("Critical", "bad"),
    badge(`${share(confidence)} confidence`));

/** The middle of an instrument's box, second by second. A second without a box breaks the line. */
function track(areas) {
  const steps = areas.map((area, index) => {
    if (!area) return "";
    const [left, top, right, bottom] = area;
    return `${areas[index - 1] ? "L" : "M"}${(left + right) / 2} ${(top + bottom) / 2}h0`; // h0 shows a lone point.
  });
  return steps.join("");
}

const tracks = (observations, instruments) =>
  svg("svg", { class: "tracks", viewBox: "0 0 1 1", preserveAspectRatio: "none" }, instruments.map((name) =>
    svg("path", { d: track(observations.map(({ boxes }) => boxes[name])), stroke: colour(instruments, name) },
      svg("title", {}, `Track: ${title(name)}`))));

function facts(evidence) {
  const observed = (each) =>
    h("div", {}, tripletName(each), h("span", { class: "muted" }, ` ${share(each.confidence)}`));
  const measured = Object.keys(RATES).filter((name) => name in evidence.motion);
  const rows = [
    ["Observed", evidence.triplets.map(observed)],
    ["During", stageName(evidence)],
    ["Motion", measured.map((name) => RATES[name](evidence.motion[name])).join(", ")],
    ["Basis", evidence.source === "playbook" ? `Playbook: ${title(evidence.point)}` : "Learned from trainers' remarks"],
  ];
  return h("dl", {}, rows.map(([name, value]) => value.length > 0 && [h("dt", {}, name), h("dd", {}, value)]));
}

export async function evidenceOf(review, feedback, seek) {
  const { evidence } = feedback;
  const path = `cases/${review.case.id}`;
  const observations = await get(`${path}/observations`, { start: evidence.start, end: evidence.end });
  const frame = (time, width, ...over) =>
    h("button", { class: "frame", onclick: () => seek(time) },
      h("img", { src: url(`${path}/frame`, { time, width }), alt: `The frame at ${clock(time)}` }),
      over, h("time", {}, clock(time)));
  const last = Math.min(feedback.start + BOX_FOUND_AT, review.case.duration);
  return [
    h("div", { class: "frames" },
      frame(last, 480, tracks(observations, review.vocabulary.instruments), evidence.box && box(evidence.box)),
      [evidence.start, (evidence.start + last) / 2].map((time) => frame(time, 240))),
    facts(evidence),
    [evidence.citation, evidence.authorship].map((text) => text && h("small", {}, text)),
  ];
}

// The library: every case, with its progress as it is processed.
import { addRecordings } from "../parts/adding.js";
import { get, listen, post, url } from "../parts/api.js";
import { button, heading, iconButton, input } from "../parts/controls.js";
import { deleteCase, editDetails, reprocess } from "../parts/details.js";
import { fill, h, percent } from "../parts/dom.js";
import { clock, colour, count, day, share, title } from "../parts/format.js";
import { icon } from "../parts/icons.js";
import { link } from "../parts/links.js";
import { badge, empty, note, simulated } from "../parts/states.js";

const PAGE = 40;
const STATUSES = { queued: ["Queued"], recording: ["Recording", "bad"], ready: ["Ready", "good"], failed: ["Failed", "bad"] };
const FILTERS = { procedure: (item) => [item.procedure], trainee: (item) => [item.trainee], tag: (item) => item.tags };

function status(item, reached = item.reached) {
  if (item.status === "ready" && !item.pack) return badge("To label", "accent");
  if (item.status !== "processing") return badge(...STATUSES[item.status]);
  const done = Math.min(reached / item.duration, 1);
  return [h("small", {}, `Processing ${item.duration ? share(done) : clock(reached)}`), h("progress", { value: item.duration ? done : null })];
}

const ribbon = (runs, duration, names) => runs.map((run) => h("i", {
  title: title(run.name), style: { left: percent(run.start / duration), width: percent((run.end - run.start) / duration), background: colour(names, run.name) },
}));

function row(item, refresh) {
  const href = link(item.status === "recording" ? "live" : "case", item.status === "recording" ? "" : item.id);
  const picture = item.status === "ready" && item.pack && h("img", { src: url(`cases/${item.id}/thumbnail`), alt: "", loading: "lazy", onerror: (event) => event.target.remove() });
  return h("div", { class: "case" },
    h("a", { class: "thumbnail", href, tabindex: -1, "aria-hidden": "true" }, icon("film"), picture, item.duration > 0 && h("time", {}, clock(item.duration))),
    h("div", { class: "about" },
      h("div", { class: "row" }, h("a", { href, title: item.files.join("\n") }, h("b", {}, item.name)), simulated(item), item.tags.map((tag) => badge(tag))),
      h("div", { class: "muted" }, item.procedure), item.error && h("small", { class: "problem" }, item.error)),
    h("div", { class: "ribbon" }),
    h("div", {}, item.trainee && h("a", { href: link("trainees", item.trainee) }, item.trainee), h("div", { class: "muted" }, day(item.date))),
    h("div", { class: "status", "data-case": item.id }, status(item)),
    h("div", { class: "actions" },
      iconButton("edit", "Edit details", () => editDetails(item, refresh)),
      iconButton("again", "Process again", () => reprocess(item, refresh)),
      iconButton("trash", "Delete", () => deleteCase(item, refresh))));
}

export default async function library({ signal }) {
  let [cases, packs] = await Promise.all([get("cases"), get("packs")]);
  let [most, revision] = [PAGE, null];
  const [list, total] = [h("div"), h("span")];
  const offline = note("warn", "The server does not answer. Start it again, and open the address that it prints.");
  const name = input("name", "", { type: "search", placeholder: "Filter by name or folder", "aria-label": "Filter by name or folder" });
  const pickers = Object.keys(FILTERS).map((key) => h("select", { name: key, "aria-label": `Filter by ${key}` }));
  const filters = h("div", { class: "filters", oninput: () => show() }, name, pickers);
  const add = () => button("plus", "Add recordings", () => addRecordings(cases, refresh), { class: "primary" });
  const rows = new Map();
  const failures = () => cases.filter((item) => item.status === "failed");
  const retry = button("again", "Retry all failed", async () => {
    for (const item of failures()) await post(`cases/${item.id}/reprocess`, {});
  });

  /** A row that has not changed is kept, with its picture. */
  function rowOf(item) {
    const key = JSON.stringify(item);
    if (rows.get(item.id)?.key !== key) rows.set(item.id, { key, node: row(item, refresh) });
    return rows.get(item.id).node;
  }

  function show() {
    for (const picker of pickers) {
      const values = [...new Set(cases.flatMap(FILTERS[picker.name]))].filter(Boolean).sort();
      const chosen = values.includes(picker.value) ? picker.value : "";
      fill(picker, ["", ...values].map((value) => h("option", { value }, value || `Any ${picker.name}`))).value = chosen;
    }
    const matching = cases.filter((item) => [item.name, ...item.files].join("\n").toLowerCase().includes(name.value.toLowerCase())
      && pickers.every((picker) => !picker.value || FILTERS[picker.name](item).includes(picker.value)));
    [filters.hidden, retry.hidden] = [!cases.length, failures().length < 2];
    const waiting = cases.filter((item) => item.status === "queued").length;
    fill(total, count(cases.length, "case"), waiting > 0 && `, ${waiting} waiting to be processed`);
    fill(list, h("div", { class: "list" },
      matching.slice(0, most).map(rowOf),
      matching.length > most && h("div", { class: "more" }, button(null, `Show more (${matching.length - most} left)`, () => ((most += PAGE), show()))),
      !cases.length && empty("film", "Your library is empty", "Add a recording, and scrubin marks its phases, steps and instruments, narrates it and coaches.", add()),
      cases.length > 0 && !matching.length && empty("search", "No case matches", "Try fewer filters.")));
    drawRibbons(matching.slice(0, most));
  }

  async function drawRibbons(shown) {
    const bare = shown.map((item) => [item, rowOf(item).querySelector(".ribbon:empty")]).filter(([, cell]) => cell);
    const ribbons = bare.length ? await get("ribbons", bare.map(([item]) => ["case", item.id])) : {};
    for (const [item, cell] of bare) {
      const runs = ribbons[item.id] ?? [];
      const names = new Set([...(packs.find((pack) => pack.name === item.pack)?.phases ?? []), ...runs.map((run) => run.name)]);
      fill(cell, ribbon(runs, item.duration, [...names]));
    }
  }

  async function refresh() {
    cases = await get("cases");
    show();
  }

  async function activity(now) {
    if (revision !== (revision = now.revision)) await refresh();
    for (const item of cases.filter((each) => each.id in now.reached)) {
      const cell = list.querySelector(`[data-case="${item.id}"]`);
      if (cell) fill(cell, status(item, now.reached[item.id]));
    }
  }

  offline.hidden = true;
  listen("activity/events", { activity, open: () => (offline.hidden = true), error: () => (offline.hidden = false), end: () => (offline.hidden = false) }, signal);
  show();
  return [heading("Library", total, retry, add()), offline, filters, list];
}

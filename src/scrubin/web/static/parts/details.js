// A case's procedure, trainee, date and tags, as fields and as a line of text. And the actions that every page offers.
import { get, patch, post, remove } from "./api.js";
import { dialog, field, input, select, suggesting } from "./controls.js";
import { h } from "./dom.js";
import { clock, day } from "./format.js";
import { toast } from "./states.js";

export const subtitle = (item) =>
  [item.procedure, item.trainee, day(item.date), item.duration && clock(item.duration)].filter(Boolean).join("  ·  ");

/** `others` are the cases whose names are suggested. */
export const detailFields = (item, others) =>
  h("div", { class: "pair" },
    field("Procedure", suggesting("procedure", item.procedure, others.map((each) => each.procedure), { placeholder: item.id ? null : "The pack's" })),
    field("Trainee", suggesting("trainee", item.trainee, others.map((each) => each.trainee))),
    field("Date", input("date", item.date, { type: "date" })),
    field("Tags", input("tags", item.tags?.join(", "), { placeholder: "Separated by commas" })));

const detailsOf = ({ name, procedure, trainee, date, tags }) => ({
  name, procedure, trainee, date: date || null, tags: tags.split(",").map((each) => each.trim()).filter(Boolean),
});

export const givenDetails = (values) =>
  Object.fromEntries(Object.entries(detailsOf(values)).filter(([, value]) => value?.length));

export const NO_PACK = "(none)";

/** A procedure is never guessed, so nothing is chosen at first. */
export function packField(packs, chosen = "", more = []) {
  const choices = packs.map((each) => [each.name, `${each.procedure} (${each.name})`]);
  return field("Pack", select("pack", [["", "Choose the procedure's pack"], ...choices, ...more], chosen, { required: true }));
}

export async function editDetails(item, then) {
  const fields = [field("Name", input("name", item.name, { required: true })), detailFields(item, await get("cases")),
    item.files.map((path) => h("small", { class: "path" }, path))];
  dialog("Case details", fields, "Save", (values) => patch(`cases/${item.id}`, detailsOf(values)).then(then));
}

export async function reprocess(item, then) {
  const about = h("p", { class: "muted" }, "The model's output is replaced. Your corrections, comments and masks are kept.");
  const content = [packField(await get("packs"), item.pack), about];
  dialog("Process again", content, "Process", ({ pack }) => post(`cases/${item.id}/reprocess`, { pack }).then(then));
}

export function deleteCase(item, then) {
  const text = h("p", {}, h("b", {}, item.name), " goes, with its commentary, corrections, comments and exports. ",
    "An uploaded or live recording goes too; a file in one of your folders is not touched. This cannot be undone.");
  const tell = (packs) => packs.length && toast(`It is deleted, but these adopted packs learned from it: ${packs.join(", ")}.`, "bad");
  dialog("Delete this case?", text, "Delete", () => remove(`cases/${item.id}`).then(tell).then(then), "danger");
}

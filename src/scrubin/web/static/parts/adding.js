// The dialog that adds recordings.
import { get, post, upload } from "./api.js";
import { folderBrowser } from "./browser.js";
import { checkbox, dialog, tabs } from "./controls.js";
import { detailFields, givenDetails, packField } from "./details.js";
import { fill, h } from "./dom.js";
import { count, size } from "./format.js";
import { icon } from "./icons.js";
import { toast } from "./states.js";

const NO_PACK = "(none)";
const PATIENCE_MS = 3000; // A large folder takes hours to read, so the dialog closes after this.
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The parts of one case as one upload, with the byte at which each later part starts. */
function joined(files) {
  const parts = files.toSorted((a, b) => byName(a.name, b.name));
  let sent = 0;
  return { file: new File(parts, parts[0].name), cuts: parts.slice(0, -1).map((part) => (sent += part.size)) };
}

export async function addRecordings(cases, then) {
  const [packs, limits] = await Promise.all([get("packs"), get("limits")]);
  const status = h("b", {}, "Drop recordings here, or choose them");
  const files = h("input", { type: "file", multiple: true, "aria-label": "Recordings" });
  files.onchange = () => {
    fill(status, files.files.length === 1 ? files.files[0].name : count(files.files.length, "file"));
  };
  const bar = h("progress", { hidden: true });
  const limit = `Up to ${size(limits.upload_bytes)} each`;
  const drop = h("label", { class: "drop" },
    icon("upload"), status, h("small", {}, `${limit}. They are copied into the library.`), bar, files);
  const browser = folderBrowser();

  async function uploadOne({ file, cuts = [] }, pack, { tags = [], ...details }) {
    if (file.size > limits.upload_bytes) {
      return { error: `${file.name} is too large. ${limit} can be uploaded; add it from a folder` };
    }
    const lists = [...tags.map((tag) => ["tags", tag]), ...cuts.map((cut) => ["cuts", cut])];
    const options = [...Object.entries({ filename: file.name, pack, ...details }), ...lists];
    const sent = upload("uploads", options, file, (share) => (bar.value = share));
    return sent.catch((error) => ({ error: error.message }));
  }

  async function uploadAll(pack, details, join) {
    const chosen = [...files.files];
    const added = [];
    bar.hidden = false;
    for (const each of join ? [joined(chosen)] : chosen.map((file) => ({ file }))) {
      fill(status, each.file.name);
      added.push(await uploadOne(each, pack, details));
    }
    bar.hidden = true;
    return added;
  }

  async function submit(values) {
    const pack = values.pack === NO_PACK ? null : values.pack;
    const details = givenDetails(values);
    const join = Boolean(values.join);
    const isUpload = !drop.hidden;
    if (!(isUpload ? files.files : browser.chosen()).length) throw new Error("choose at least one recording");
    if (!pack && !details.procedure) {
      throw new Error("name the new procedure, so that its cases can be trained on together");
    }
    if (isUpload) return conclude(await uploadAll(pack, details, join));
    const adding = post("cases", { paths: browser.chosen().sort(byName), pack, details, join });
    const added = await Promise.race([adding, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (added) return conclude(added);
    adding.then(conclude);
    toast("Still reading. Each case appears as it is found.");
  }

  async function conclude(added) {
    await then();
    const problems = added.map((each) => each.error).filter(Boolean);
    const fresh = added.filter((each) => each.is_new).length;
    const known = added.length - problems.length - fresh;
    const outcome = `Added ${count(fresh, "case")}${known ? `; ${known} already in the library` : ""}.`;
    if (problems.length) throw new Error([outcome, ...problems.slice(0, 5)].join("\n"));
    toast([outcome, ...added.map((each) => each.remark).filter(Boolean)].join(" "));
  }

  const content = [
    tabs({ Upload: drop, "From a folder": browser.element }).element,
    checkbox("join", "These files are one case, in the order of their names", false),
    packField(packs, "", [[NO_PACK, "None: I will label a new procedure"]]),
    detailFields({}, cases),
  ];
  dialog("Add recordings", content, "Add", submit);
}

// Picks recordings from the folders that were added.
import { get } from "./api.js";
import { button, checkbox } from "./controls.js";
import { fill, h } from "./dom.js";
import { size } from "./format.js";
import { muted } from "./states.js";

/** `chosen()` gives the ticked paths. With `single`, one file can be ticked, and no folder. */
export function folderBrowser(single = false) {
  const element = h("div", { class: "browser" });
  const type = single ? "radio" : "checkbox";

  function row(entry, trail) {
    const tick = (text) => checkbox("path", text, false, { type, value: entry.path, "aria-label": entry.name });
    if (entry.size !== null) return h("div", {}, tick(entry.name), h("small", {}, size(entry.size)));
    const enter = button("folder", entry.name, () => open([...trail, entry]), { class: "bare" });
    return h("div", {}, !single && tick(null), enter);
  }

  /** `trail` lists the folders that were entered. */
  async function open(trail) {
    const folder = trail.at(-1);
    const entries = await get("folders", { path: folder?.path });
    const command = h("code", {}, "scrubin serve --folder DIR");
    const none = folder
      ? muted("There is no recording in this folder.")
      : muted("No folder has been added. Start the app once with ", command, " and it is remembered.");
    const leave = () => open(trail.slice(0, -1));
    fill(element,
      folder && h("div", {}, button("back", folder.name, leave, { class: "bare", title: "Back" })),
      entries.length ? entries.map((entry) => row(entry, trail)) : none);
  }

  open([]);
  return { element, chosen: () => [...element.querySelectorAll(":checked")].map((each) => each.value) };
}

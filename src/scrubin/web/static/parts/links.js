// Addresses of pages.

/** `options` is an object, or a list of pairs. */
export function query(options) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  const given = pairs.filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const link = (page, id = "", options = {}) =>
  `#/${page}${id === "" ? "" : "/"}${encodeURIComponent(id)}${query(options)}`;

export function go(...place) {
  location.hash = link(...place);
}

// Builds elements. A string child is always a text node, so a user's text is never markup.

function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the element's content. False and null are left out, so that a child can be conditional. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes = {}, ...children) => built(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** For what is set at every frame of the video, and seldom changes. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Returns a test of whether a value differs from the one that it was last given. */
export function changeTest() {
  let last;
  return (value) => {
    const isNew = value !== last;
    last = value;
    return isNew;
  };
}

export const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);

export const percent = (share) => `${(100 * share).toFixed(3)}%`;

/** Places an element over a picture. The box is left, top, right and bottom, in fractions. */
export const placed = ([left, top, right, bottom]) => ({
  left: percent(left),
  top: percent(top),
  width: percent(right - left),
  height: percent(bottom - top),
});

/** Follows one drag that began with `event`. */
export function drag(event, move, drop) {
  const dragging = new AbortController();
  const { signal } = dragging;
  function end(last) {
    dragging.abort();
    drop?.(last);
  }
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
  event.preventDefault();
}

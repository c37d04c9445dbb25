// Builds elements. Text is only ever added as text nodes, so it cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  setChildren(element, children);
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

/** Replaces an element's children. Lists are flattened; null and false are skipped. */
export function setChildren(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (isPresent(child)) fragment.append(child);
  }
  element.replaceChildren(fragment);
}

/** An HTML element. Attributes such as `onclick` become listeners. */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** An SVG element. */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** A button that submits nothing. */
export function button(text, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, text);
}

/** A link, or plain text where there is nowhere to go. */
export function link(text, href) {
  return href ? html("a", { href }, text) : text;
}

/** Where the pointer is, in pixels from an element's top left corner. */
export function pointerIn(element, event) {
  const box = element.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

/** Wraps `draw`, so that it runs only when one of its arguments has changed. */
export function whenChanged(draw) {
  let last = null;
  return (...inputs) => {
    if (last && inputs.every((input, index) => input === last[index])) return;
    last = inputs;
    draw(...inputs);
  };
}

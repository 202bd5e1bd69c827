// Elements from data. Strings become text, never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const percent = (share) => `${(100 * share).toFixed(2)}%`;
export const centimetres = (metres) => (metres === null ? "–" : `${(100 * metres).toFixed(1)} cm`);
export const fact = (name, value, help) => html("div", {}, html("dt", {}, name), html("dd", {}, value), help && html("dd", { class: "help" }, help));

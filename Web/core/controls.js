/** @import { Action, Row, Send, Shown } from "../types.d.ts" */
/** @import { Child } from "./dom.js" */
// Controls carry their action as an attribute, so a redraw has no listeners to attach.
import { element } from "./dom.js";
import { formatShown } from "./format.js";

const ICONS = {
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  pin: "M12 21c-4-4.5-6.5-7.6-6.5-11a6.5 6.5 0 0 1 13 0c0 3.4-2.5 6.5-6.5 11zM12 7.5v5M9.5 10h5",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  settings: "M4 7h9M19 7h1M4 17h1M11 17h9M13 7a3 3 0 1 0 6 0a3 3 0 1 0-6 0M5 17a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  filter: "M4 7h16M7 12h10M10 17h4",
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  locate: "M12 2v3M12 19v3M2 12h3M19 12h3M5 12a7 7 0 1 0 14 0a7 7 0 1 0-14 0M11 12a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  drop: "M12 3c4 4.6 6.5 7.8 6.5 11a6.5 6.5 0 0 1-13 0c0-3.2 2.5-6.4 6.5-11zM5.5 14h13",
  picture: "M4 5h16v14H4zM4 16l4.5-4.5L13 16l2.5-2.5L20 18M15 9.5h.01",
  open: "M10 5H5v14h14v-5M14 5h5v5M19 5l-8 8",
  play: "M8 5v14l11-7z",
  pause: "M9 5v14M15 5v14",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
};

/** @param {keyof ICONS} name */
export function icon(name) {
  const [drawing, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  drawing.append(path);
  return drawing;
}

/**
 * @param {Child | Child[]} content
 * @param {Action | null} action
 * @param {Record<string, unknown>} attributes
 */
export function button(content, action, attributes = {}) {
  return element("button", { type: "button", "data-action": action, ...attributes }, content);
}

/**
 * @param {keyof ICONS} name
 * @param {string} label
 * @param {Action | null} action
 * @param {Record<string, unknown>} attributes
 */
export function iconButton(name, label, action, attributes = {}) {
  return button(icon(name), action, { class: "icon", "aria-label": label, title: label, ...attributes });
}

/**
 * A menu whose choice becomes the value `key` of `action`. The empty choice is null.
 * @param {[value: string, label: string][]} options
 * @param {string | null | undefined} chosen
 * @param {Action} action
 * @param {string} key
 * @param {Record<string, unknown>} attributes
 */
export function menu(options, chosen, action, key, attributes = {}) {
  const items = options.map(([value, label]) =>
    element("option", { value, selected: value === (chosen ?? "") }, label)
  );
  return element("select", { "data-change": action, "data-value": key, ...attributes }, items);
}

/** @param {number} colour */
export const swatch = (colour) => element("i.swatch", { style: `--colour: var(--category-${colour})` });

/**
 * A value with its links live.
 * @param {Shown} value
 * @returns {Child[]}
 */
export function linked(value) {
  if (!value.text) return [formatShown(value)];
  return value.text.pieces.map(({ text, url }) =>
    url ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text) : text
  );
}

/**
 * What a button that stands for a record holds.
 * @param {Row} row
 * @param {string} value
 */
export function rowContent(row, value) {
  return [
    swatch(row.colour),
    element("span.name", {}, formatShown(row.title)),
    element("span.value", {}, value),
    row.subtitle.length > 0 && element("span.quiet", {}, row.subtitle.map(formatShown).join(" · ")),
  ];
}

/** @param {Send} send */
export function connectControls(send) {
  document.addEventListener("click", ({ target }) => {
    const action = target instanceof Element && target.closest("[data-action]")?.getAttribute("data-action");
    if (action) send(JSON.parse(action));
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.dataset.change) return;
    const [[name, values]] = Object.entries(JSON.parse(target.dataset.change));
    const value = target instanceof HTMLInputElement && target.type === "checkbox"
      ? target.checked
      : target.value || null;
    send({ [name]: { ...values, [target.dataset.value ?? "value"]: value } });
  });
}

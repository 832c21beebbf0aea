/** @typedef {string | Node | null | undefined | false} Child */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Makes an element. Strings become text, never markup. An attribute that is an object becomes JSON.
 * @param {string} name A tag, and perhaps classes after dots.
 * @param {Record<string, unknown>} attributes
 * @param {...(Child | Child[])} children
 */
export function element(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false && !key.startsWith("aria-")) continue;
    setAttribute(node, key, typeof value === "object" ? JSON.stringify(value) : String(value));
  }
  node.append(...present(children));
  return node;
}

/**
 * Makes a container's children like these, and changes only what differs. So focus, a press that is under way, and an
 * open menu all outlast a redraw. An element with another `data-key` is replaced whole.
 * @param {Element} container
 * @param {...(Child | Child[])} children
 */
export function render(container, ...children) {
  const wanted = present(children).map((child) => typeof child === "string" ? new Text(child) : child);
  const keyOf = (/** @type {Node} */ node) => node instanceof Element ? node.getAttribute("data-key") : null;
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...container.childNodes]) if (keyOf(old) !== null && !keys.has(keyOf(old))) old.remove();
  let here = container.firstChild;
  for (const next of wanted) {
    let old = here;
    while (keyOf(next) !== null && old && keyOf(old) !== keyOf(next)) old = old.nextSibling;
    if (!old || old.nodeName !== next.nodeName || keyOf(old) !== keyOf(next)) {
      container.insertBefore(next, here);
      continue;
    }
    if (old === here) here = old.nextSibling;
    else container.insertBefore(old, here);
    if (old instanceof Element && next instanceof Element) update(old, next);
    else if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
  }
  while (container.childNodes.length > wanted.length) container.lastChild?.remove();
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function update(old, next) {
  // Most of a screen stays the same, and the browser finds that out far sooner. Controls have state beyond their markup.
  if (old.isEqualNode(next) && !old.matches("input, select") && !old.querySelector("input, select")) return;
  // A form's menu for which the screen states no choice keeps the user's.
  const menu = old.matches("form select[name]") && !next.querySelector("[selected]") ? old : next;
  const value = menu instanceof HTMLSelectElement ? menu.value : null;
  for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  // An editor stays as it is for as long as it is wanted, so that nothing disturbs what is being typed.
  if (old.hasAttribute("data-editor")) return;
  render(old, [...next.childNodes]);
  if (old instanceof HTMLSelectElement && value !== null) {
    old.selectedIndex = Math.max(0, [...old.options].findIndex((option) => option.value === value));
  }
  if (old instanceof HTMLInputElement && next instanceof HTMLInputElement) {
    old.checked = next.checked;
    // What the user is changing is left alone.
    if (old !== document.activeElement || !old.matches(":active, [type=date], [data-typed]")) old.value = next.value;
  }
}

/**
 * @param {Element} node
 * @param {string} name
 * @param {string} value
 */
function setAttribute(node, name, value) {
  // The Content Security Policy allows styles only through the object model.
  if (name === "style" && node instanceof HTMLElement) node.style.cssText = value;
  else node.setAttribute(name, value);
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(string | Node)[]} */ (children.flat().filter(Boolean));
}

/** @param {string} name One of the style sheet's colours. */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {() => void} redraw */
export function onThemeChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}

/**
 * Opens or closes a dialog, and returns whether it is open.
 * @param {string} id
 * @param {boolean} isWanted
 */
export function toggleDialog(id, isWanted, isModal = true) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  if (isWanted && !dialog.open) dialog[isModal ? "showModal" : "show"]();
  if (!isWanted && dialog.open) dialog.close();
  return dialog.open;
}

/**
 * Puts an element at the end of a parent, unless it is in it already.
 * @param {Element} parent
 * @param {Element} child
 */
export function adopt(parent, child) {
  if (child.parentNode !== parent) parent.append(child);
}

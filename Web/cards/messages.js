/** @import { Notice } from "../types.d.ts" */
import { button } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";

let timer = 0;

/** @param {Notice} notice */
export function showNotice({ text, offersUndo, isProblem }) {
  const toast = byId("toast");
  // An open sheet covers the rest of the page.
  (document.querySelector("#data[open], #views[open]") ?? byId("messages")).append(toast);
  render(toast, element("span", {}, text), offersUndo && button("Undo", { undoPressed: {} }, { class: "plain" }));
  toast.classList.toggle("failed", isProblem);
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => toast.hidden = true, isProblem || offersUndo ? 8000 : 4000);
}

/** @param {boolean} isLost */
export function showConnection(isLost) {
  byId("offline").hidden = !isLost;
  document.body.classList.toggle("offline", isLost);
  render(byId("offline"), isLost && [element("i.spinner"), "Ambit is not answering. Trying again…"]);
}

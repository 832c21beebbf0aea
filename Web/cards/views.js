/** @import { Screen, Send } from "../types.d.ts" */
import { button } from "../core/controls.js";
import { byId, element, inputById, render } from "../core/dom.js";
import { showSheet } from "./settings.js";

/** @param {string} link */
const addressOf = (link) => `${location.origin}${location.pathname}#${link}`;

/** The sheet that names and saves the screen, and opens those that were saved. */
export class Views {
  /** @param {Send} send */
  constructor(send) {
    byId("views").onsubmit = (event) => {
      event.preventDefault();
      send({ viewSaved: { name: inputById("view-name").value } });
    };
    byId("views").addEventListener(
      "focusin",
      ({ target }) => target instanceof HTMLInputElement && target.readOnly && target.select(),
    );
  }

  /** @param {Screen} screen */
  draw(screen) {
    const { state, sheet, notice, actions } = screen;
    if (state.sheet !== "views" || !sheet) return showSheet("views", screen);
    render(
      byId("views-content"),
      element(
        "header",
        {},
        element("h2", { id: "views-title" }, "Views"),
        button("Done", { sheetChosen: {} }, { class: "plain" }),
      ),
      element(
        "form.line.writes",
        { "data-editor": true },
        element("input", {
          id: "view-name",
          "aria-label": "Name of this view",
          placeholder: "Name this view",
          autocomplete: "off",
          autofocus: true,
        }),
        element("button.primary", { type: "submit" }, "Save"),
      ),
      element(
        "p.quiet",
        {},
        "A view has the map's position, the layers and their styles, the charts and every filter.",
      ),
      element(
        "div.line",
        {},
        element("label", { for: "view-link" }, "Link"),
        element("input", { id: "view-link", readonly: true, value: addressOf(sheet.link) }),
      ),
      sheet.views.length > 0 && element("h3", {}, "Saved"),
      sheet.views.map(({ name, link }) =>
        element(
          "div.line.view",
          { "data-key": name },
          button(name, { viewOpened: { name } }),
          element("a", { href: addressOf(link), "aria-label": `Link to ${name}` }, "Link"),
          button("Delete", { viewDeleted: { name } }, { class: "plain", "aria-label": `Delete ${name}` }),
        )
      ),
    );
    if (actions.at(-1)?.viewSaved && !notice?.isProblem) inputById("view-name").value = "";
    showSheet("views", screen);
  }
}

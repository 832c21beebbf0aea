/** @import { Details, Form } from "../types.d.ts" */
import { button } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatShown } from "../core/format.js";

/**
 * @param {Form} form
 * @param {Details | null} details
 * @param {boolean} hasMap
 */
export function formFor({ id, entries, pin }, details, hasMap) {
  const fields = entries.map(({ field, label, type, isLong, isPosition, text }, index) => {
    const common = { id: `entry-${index}`, "data-field": field, "data-position": isPosition };
    const choices = [["", "–"], ["true", "Yes"], ["false", "No"]];
    const input = type === "boolean"
      ? element(
        "select",
        common,
        choices.map(([value, name]) => element("option", { value, selected: value === text }, name)),
      )
      : isLong
      ? element("textarea", { ...common, rows: 3 }, text)
      : type === "time"
      ? element("input", {
        ...common,
        value: text,
        type: text.length === 10 ? "date" : "datetime-local",
        step: text.length === 10 ? null : 1,
      })
      : element("input", { ...common, value: text, autocomplete: "off" });
    return element("div.entry", {}, element("label", { for: common.id }, label), input);
  });
  const position = fields.filter((_, index) => entries[index].isPosition);
  return element(
    "form",
    { "data-key": "form", novalidate: true },
    element(
      "header",
      {},
      element(
        "h2",
        { id: "card-title" },
        id && details?.row ? formatShown(details.row.title) : pin ? "New pin" : "New item",
      ),
    ),
    fields.filter((field) => !position.includes(field)),
    position.length > 0 && element("div.position", {}, position),
    hasMap && (pin || details?.canBeDragged && details.row?.coordinate) &&
      element("p.quiet", {}, "Or drag its pin to move it."),
    element(
      "footer",
      {},
      element("p.problem", { id: "form-problem", role: "alert" }),
      element(
        "div.line.actions",
        {},
        element("button.primary", { type: "submit" }, "Save"),
        button("Cancel", { cancelPressed: {} }),
        id && button("Delete", { deletePressed: { id } }, { class: "danger" }),
      ),
    ),
  );
}

/** @import { Details, Form, FormEntry } from "../types.d.ts" */
import { button } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatShown } from "../core/format.js";

/**
 * The control in which one field's value is typed or picked.
 * @param {FormEntry} entry
 * @param {Record<string, unknown>} attributes
 */
export function inputFor({ field, type, isLong, isPosition, text, choices, allowsOnlyChoices }, attributes) {
  const common = { "data-field": field, "data-position": isPosition, ...attributes };
  const option = (/** @type {string} */ value, name = value) =>
    element("option", { value, selected: value === text }, name);
  if (type === "boolean") {
    return element("select", common, option("", "–"), option("true", "Yes"), option("false", "No"));
  }
  if (choices) {
    const list = element(
      "select",
      common,
      option("", "–"),
      [...new Set([...choices, text])].filter((choice) => choice.trim()).map((choice) => option(choice)),
      !allowsOnlyChoices && element("option", { value: "", "data-other": true }, "Other…"),
    );
    list.onchange = () => {
      if (!list.querySelector("[data-other]:checked")) return;
      const input = element("input", { ...common, "data-touched": true, autocomplete: "off" });
      list.replaceWith(input);
      input.focus();
    };
    return list;
  }
  if (isLong) return element("textarea", { ...common, rows: 3 }, text);
  if (type !== "time") return element("input", { ...common, value: text, autocomplete: "off" });
  const isDay = text.length === 10;
  return element("input", { ...common, value: text, type: isDay ? "date" : "datetime-local", step: isDay ? null : 1 });
}

/**
 * @param {Form} form
 * @param {Details | null} details
 * @param {boolean} hasMap
 */
export function formFor({ id, entries, pin, geometry, layer, layers }, details, hasMap) {
  const fields = entries.map((entry, index) =>
    element(
      "div.entry",
      {},
      element("label", { for: `entry-${index}` }, entry.label),
      inputFor(entry, { id: `entry-${index}` }),
    )
  );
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
        id && details?.row ? formatShown(details.row.title) : pin ? "New pin" : geometry ? "New shape" : "New item",
      ),
    ),
    layers.length > 1 && element(
      "div.entry",
      {},
      element("label", { for: "form-layer" }, "Layer"),
      element(
        "select",
        { id: "form-layer" },
        layers.map((name) => element("option", { value: name, selected: name === layer }, name)),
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

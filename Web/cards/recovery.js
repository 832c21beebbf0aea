/** @import { KeptItem, Screen } from "../types.d.ts" */
/** @import { Child } from "../core/dom.js" */
// Revisions to restore, skipped records, unread tracker messages, and erasing.
import { route } from "../core/address.js";
import { button } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, formatInstant, plural } from "../core/format.js";

/**
 * @param {string} label
 * @param {object} scope A case of PendingErasure.Scope.
 */
export const eraseButton = (label, scope) => button(label, { erasePressed: { scope } }, { class: "plain erase" });

/**
 * @param {Screen} screen
 * @param {string} inView What the view holds, in words.
 */
export function drawRecovery({ sheet }, inView) {
  if (!sheet?.recovery) return;
  const { changes, skipped, skippedCount, messages, messageCount } = sheet.recovery;
  render(
    byId("revisions"),
    changes.map(({ id, seconds, layers, summary }) =>
      element(
        "div.line.source",
        { "data-key": id },
        element(
          "div",
          {},
          element("p", {}, summary),
          element("span.quiet", {}, `${layers.join(", ")} · ${formatInstant(seconds)}`),
        ),
        button("Restore", { revisionRestored: { id } }),
      )
    ),
  );
  byId("restoring").hidden = changes.length === 0;
  drawKept("skipped", `${formatCount(skippedCount)} skipped ${plural("record", skippedCount)}`, skipped, skippedCount);
  drawKept(
    "unread",
    `${formatCount(messageCount)} tracker ${plural("message", messageCount)} that could not be understood`,
    messages,
    messageCount,
    eraseButton("Erase these messages…", { messages: {} }),
  );
  render(
    byId("erase-choices"),
    inView && eraseButton(`Erase the ${inView}…`, { view: {} }),
    eraseButton("Erase all that was deleted, overwritten or skipped…", { trash: {} }),
  );
}

/**
 * @param {string} id
 * @param {string} title
 * @param {KeptItem[]} items
 * @param {number} count
 * @param {Child} [footer]
 */
function drawKept(id, title, items, count, footer) {
  byId(id).hidden = count === 0;
  render(
    byId(id),
    element("summary", {}, title),
    element(
      "ul.kept",
      {},
      items.map(({ id, seconds, source, reason, content }) =>
        element(
          "li",
          {},
          element("p", {}, reason[0]?.toUpperCase(), reason.slice(1)),
          element(
            "div.line",
            {},
            element("span.quiet", {}, seconds ? `${source} · ${formatInstant(seconds)}` : source),
            id !== undefined &&
              element("a", { href: route(`/api/messages/${id}`), download: `message-${id}` }, "Download"),
          ),
          element("code", {}, content),
        )
      ),
    ),
    count > items.length && element("p.quiet", {}, `And ${formatCount(count - items.length)} more.`),
    footer,
  );
}

/** @param {Screen} screen */
export function drawErasure({ state: { erasure } }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("erasure"));
  if (!erasure) return dialog.close();
  render(byId("erasure-title"), `Erase ${erasure.contents} for good?`);
  if (!dialog.open) dialog.showModal();
}

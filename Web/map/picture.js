/** @import { Screen } from "../types.d.ts" */
import { route } from "../core/address.js";
import { element } from "../core/dom.js";

/**
 * Has the server draw the view, and saves the file.
 * @param {Screen} screen
 * @returns {Promise<string | undefined>} Why it could not.
 */
export async function savePicture({ link, title, state: { size, timeZone } }) {
  const values = { view: link, width: String(size.width), height: String(size.height), zone: timeZone };
  try {
    const reply = await fetch(route("/ui/picture", values));
    if (!reply.ok) return (await reply.json()).error;
    const href = URL.createObjectURL(await reply.blob());
    element("a", { href, download: `${title}.png` }).click();
    // The browser may not have read it yet.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    return "Ambit is not answering.";
  }
}

/** @import { Screen, Send } from "../types.d.ts" */
import { route } from "../core/address.js";
import { byId, inputById } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";
import { showNotice } from "./messages.js";

/** Sends photos to the server, to be attached to the open record or made into places. */
export class Photos {
  /** @type {string | undefined} */
  #record;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    byId("card").addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.id === "add-photo") byId("photo-file").click();
    });
    byId("photo-file").onchange = () => {
      this.attach([...inputById("photo-file").files ?? []]);
      inputById("photo-file").value = "";
    };
  }

  /** @param {Screen} screen */
  draw({ details }) {
    this.#record = details?.id;
  }

  /** @param {File[]} files */
  async attach(files) {
    if (!this.#record) return;
    const { replies, problems } = await upload(files, `/api/records/${this.#record}/attachments`);
    report(`Attached ${formatCount(replies.length)} ${plural("file", replies.length)}.`, replies.length, problems);
  }

  /** @param {File[]} files */
  async makePlaces(files) {
    const { replies, problems } = await upload(files, "/ui/photos");
    const count = replies.filter(({ isNew }) => isNew).length;
    const known = replies.length > count ? ` ${formatCount(replies.length - count)} had been added before.` : "";
    report(`Added ${formatCount(count)} ${plural("photo", count)} to the map.${known}`, replies.length, problems);
    if (replies.length > 0) this.#send({ imported: { layer: replies[0].layer } });
  }
}

/**
 * Posts the files one by one, and goes on past those that fail.
 * @param {File[]} files
 * @param {string} path
 */
async function upload(files, path) {
  /** @type {{ replies: { layer?: string, isNew?: boolean }[], problems: string[] }} */
  const outcome = { replies: [], problems: [] };
  for (const [index, file] of files.entries()) {
    showNotice({ text: `Adding ${index + 1} of ${formatCount(files.length)}…`, offersUndo: false, isProblem: false });
    try {
      const response = await fetch(route(path, { name: file.name }), { method: "POST", body: file });
      const { error, report = {} } = await response.json();
      if (error) outcome.problems.push(error);
      else outcome.replies.push(report);
    } catch {
      outcome.problems.push(`“${file.name}” did not reach Ambit.`);
    }
  }
  return outcome;
}

/**
 * @param {string} summary
 * @param {number} successes
 * @param {string[]} problems
 */
function report(summary, successes, problems) {
  const more = problems.length > 1 && `${formatCount(problems.length - 1)} more failed too.`;
  const text = [successes > 0 && summary, problems[0], more].filter(Boolean).join(" ");
  showNotice({ text, offersUndo: false, isProblem: problems.length > 0 });
}

/** @import { Action, Screen } from "../types.d.ts" */
import { route } from "./address.js";
import { followChanges } from "./changes.js";

/** Of each of these, only the newest matters, so a drag or a burst of typing never builds a backlog. */
const FLEETING = [
  "cameraMoved",
  "rangeChanged",
  "searchTyped",
  "formTyped",
  "listScrolled",
  "stretchNarrowed",
  "refreshed",
];
/** These are never sent twice, since one whose reply was lost may well have been done. */
const UNREPEATABLE = [
  "savePressed",
  "pinDropped",
  "mapPressed",
  "placePressed",
  "recordDragged",
  "deletePressed",
  "stretchDeleted",
  "eraseConfirmed",
  "revisionRestored",
  "undoPressed",
  "redoPressed",
];

/** @param {Action} action */
const nameOf = (action) => Object.keys(action)[0];

/**
 * @typedef {object} Listener
 * @property {(screen: Screen, action: string) => void} draw
 * @property {(isLost: boolean) => void} connectionChanged
 * @property {(problem: string, action: string) => void} actionFailed
 */

/** Holds the explorer's state, and posts it with one action at a time. */
export class Connection {
  /** @type {Screen | null} */
  #screen = null;
  /** @type {Action[]} */
  #waiting = [];
  #isBusy = false;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    followChanges(route("/api/events"), () => {
      // Any action that is still waiting will bring the latest screen anyway.
      if (this.#waiting.length === 0) this.send({ refreshed: {} });
    });
  }

  /** @param {Action} action */
  send(action) {
    if (FLEETING.includes(nameOf(action))) this.#forget(nameOf(action));
    this.#waiting.push(action);
    if (!this.#isBusy) this.#drain();
  }

  /** @param {string} name */
  #forget(name) {
    this.#waiting = this.#waiting.filter((earlier) => nameOf(earlier) !== name);
  }

  async #drain() {
    this.#isBusy = true;
    document.body.setAttribute("aria-busy", "true");
    try {
      for (let action; (action = this.#waiting.shift());) await this.#step(action);
    } finally {
      this.#isBusy = false;
      document.body.setAttribute("aria-busy", "false");
    }
  }

  /** @param {Action} action */
  async #step(action) {
    let reply, isOK;
    try {
      const response = await fetch(route("/ui/step"), {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ state: this.#screen?.state, stamp: this.#screen?.stamp, action }),
      });
      [reply, isOK] = [await response.json(), response.ok];
    } catch {
      return await this.#waitForServer(action);
    }
    this.#listener.connectionChanged(false);
    if (!isOK) return this.#listener.actionFailed(reply.error, nameOf(action));
    // A reply leaves out the map and the panel if they are as they were.
    const screen = this.#screen = { ...this.#screen, ...reply };
    // The map is about to go elsewhere, so where it was no longer matters.
    if (reply.center) this.#forget("cameraMoved");
    this.#listener.draw(screen, nameOf(action));
  }

  /** @param {Action} failed */
  async #waitForServer(failed) {
    this.#listener.connectionChanged(true);
    const names = [failed, ...this.#waiting].map(nameOf);
    this.#waiting = [failed, ...this.#waiting].filter((action) => !UNREPEATABLE.includes(nameOf(action)));
    if (this.#waiting.length === 0) this.#waiting.push({ refreshed: {} });
    for (const name of names.filter((name) => UNREPEATABLE.includes(name))) {
      this.#listener.actionFailed("Ambit is not answering. Try again once it is back.", name);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

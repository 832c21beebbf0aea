/** @import { Action, Screen } from "../types.d.ts" */
import { route } from "./address.js";
import { followChanges } from "./changes.js";

/** The actions of a drag or of typing. Only the newest of each is sent, so they never build a backlog. */
const CONTINUOUS = [
  "cameraMoved",
  "rangeChanged",
  "chartBrushed",
  "searchTyped",
  "valueSearchTyped",
  "playAdvanced",
  "moreResultsWanted",
  "formTyped",
  "listScrolled",
  "segmentNarrowed",
  "refreshed",
];
/** These change only the tab's state, not the store. So several can share a step, which can be aborted and sent again. */
const ABORTABLE = [
  ...CONTINUOUS,
  "filterEntered",
  "filtersCleared",
  "fieldFilterRemoved",
  "categoryToggled",
  "valueToggled",
  "limitsEntered",
  "chartAdded",
  "chartRemoved",
  "regionChosen",
  "resultsToggled",
  "columnPressed",
  "sortChosen",
  "sortReversed",
  "recordSelected",
  "dismissed",
];
/** How long a step may run before a newer action aborts it, in milliseconds. */
const GRACE = 100;
/** These are never sent twice, since one whose reply was lost may well have been done. */
const UNREPEATABLE = [
  "savePressed",
  "pinDropped",
  "mapPressed",
  "placePressed",
  "recordDragged",
  "deletePressed",
  "cellEntered",
  "fieldAdded",
  "sketchFinished",
  "attachmentRemoved",
  "segmentDeleted",
  "history",
  "eraseConfirmed",
  "revisionRestored",
  "undoPressed",
  "redoPressed",
];
/** What a long press or a key starts, with no control that a read-only page could hide. */
const EDITING_GESTURES = ["pinDropped", "editPressed", "undoPressed", "redoPressed"];

/** @param {Action} action */
const nameOf = (action) => Object.keys(action)[0];

/** @param {Action} action */
const fieldOf = (action) => /** @type {{ field?: string }} */ (action[nameOf(action)]).field;

/**
 * @param {string} path
 * @param {object | undefined} body
 * @param {AbortSignal} [signal]
 */
const post = (path, body, signal) =>
  fetch(route(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

/**
 * @typedef {object} Listener
 * @property {(screen: Screen, action: string) => void} draw
 * @property {(isLost: boolean) => void} connectionChanged
 * @property {(problem: string, action: string) => void} actionFailed
 */

/**
 * Holds the explorer's state, and posts it with the user's actions, one step at a time.
 *
 * A newer action aborts a slow step, whose actions are then sent again with it. During a gesture that would abort every
 * step, so each abort doubles the time that the next step is given, until steps finish within it.
 */
export class Connection {
  /** @type {Screen | null} */
  #screen = null;
  /** @type {Action[]} */
  #waiting = [];
  #isBusy = false;
  /** The step in flight, if it may be aborted. @type {{ controller: AbortController, start: number } | null} */
  #abortable = null;
  #abortTimer = 0;
  #grace = GRACE;
  /** Whether the camera has come to rest. The view is saved once the waiting actions are done. */
  #hasRested = false;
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
    const name = nameOf(action);
    if (this.#screen?.isReadOnly && EDITING_GESTURES.includes(name)) return;
    if (CONTINUOUS.includes(name)) this.#forget(name, fieldOf(action));
    else if (ABORTABLE.includes(name)) this.#grace = GRACE;
    if (name === "cameraRested") this.#hasRested = !this.#screen?.isReadOnly;
    else this.#waiting.push(action);
    if (this.#isBusy) this.#abortIfSuperseded();
    else this.#drain();
  }

  /**
   * @param {string} name
   * @param {string} [field] Each chart has a gesture of its own.
   */
  #forget(name, field) {
    this.#waiting = this.#waiting.filter((earlier) => nameOf(earlier) !== name || fieldOf(earlier) !== field);
  }

  /** The waiting actions that can share the next step. */
  get #batch() {
    const end = this.#waiting.findIndex((action) => !ABORTABLE.includes(nameOf(action)));
    return this.#waiting.slice(0, end < 0 ? undefined : end);
  }

  #abortIfSuperseded() {
    const step = this.#abortable;
    // A change in the store supersedes nothing, or a steady writer would keep every step from finishing.
    if (!step || this.#batch.every((action) => action.refreshed)) return;
    const left = step.start + this.#grace - performance.now();
    clearTimeout(this.#abortTimer);
    this.#abortTimer = setTimeout(() => {
      // An action that came long after the step began is not part of a gesture.
      if (left > -this.#grace) this.#grace *= 2;
      step.controller.abort();
    }, left);
  }

  async #drain() {
    this.#isBusy = true;
    document.body.setAttribute("aria-busy", "true");
    try {
      while (this.#waiting.length > 0 || this.#hasRested) {
        if (this.#waiting.length > 0) await this.#step(this.#waiting.splice(0, this.#batch.length || 1));
        else await this.#saveView();
      }
    } finally {
      this.#isBusy = false;
      this.#grace = GRACE;
      document.body.setAttribute("aria-busy", "false");
    }
  }

  async #saveView() {
    this.#hasRested = false;
    // If the server has gone, the next step says so.
    await post("/ui/last-view", this.#screen?.state).catch(() => {});
  }

  /** @param {Action[]} actions */
  async #step(actions) {
    const [earlier, action] = [actions.slice(0, -1), actions[actions.length - 1]];
    const controller = new AbortController();
    if (ABORTABLE.includes(nameOf(action))) this.#abortable = { controller, start: performance.now() };
    let reply, isOK;
    try {
      const step = { state: this.#screen?.state, stamp: this.#screen?.stamp, earlier, action };
      const response = await post("/ui/step", step, controller.signal);
      [reply, isOK] = [await response.json(), response.ok];
    } catch {
      this.#waiting.unshift(...actions);
      return controller.signal.aborted ? undefined : await this.#waitForServer();
    } finally {
      this.#abortable = null;
      clearTimeout(this.#abortTimer);
    }
    this.#listener.connectionChanged(false);
    if (!isOK) return this.#listener.actionFailed(reply.error, nameOf(action));
    // A reply leaves out the map and the panel if they are as they were.
    const screen = this.#screen = { ...this.#screen, ...reply, actions };
    // The map is about to go elsewhere, so where it was no longer matters.
    if (reply.center) this.#forget("cameraMoved");
    this.#listener.draw(screen, nameOf(action));
  }

  async #waitForServer() {
    this.#listener.connectionChanged(true);
    const names = this.#waiting.map(nameOf);
    this.#waiting = this.#waiting.filter((action) => !UNREPEATABLE.includes(nameOf(action)));
    if (this.#waiting.length === 0) this.#waiting.push({ refreshed: {} });
    for (const name of names.filter((name) => UNREPEATABLE.includes(name))) {
      this.#listener.actionFailed("Ambit is not answering. Try again once it is back.", name);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

/** @import { Action, Screen } from "./types.d.ts" */

import { followChanges } from "./changes.js";

/** Takes the token out of the address bar, and keeps it for this tab's reloads. */
function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (given !== null) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token");
}

/** Holds the explorer's state, and posts it with one action at a time. */
export class Connection {
  /** @type {Screen["state"] | null} */
  #state = JSON.parse(sessionStorage.getItem("state") ?? "null");
  /** @type {Action[]} */
  #waiting = [];
  #isBusy = false;
  #token = takeToken();
  #draw;
  #report;

  /**
   * @param {(screen: Screen) => void} draw
   * @param {(problem: string | null) => void} report
   */
  constructor(draw, report) {
    this.#draw = draw;
    this.#report = report;
    followChanges(this.#address("/api/events"), () => {
      // Any action that is still waiting will bring the latest screen anyway.
      if (this.#waiting.length === 0) this.send({ refreshed: {} });
    });
  }

  /** @param {Action} action */
  send(action) {
    // Only the newest camera matters, so a drag never builds a backlog.
    if ("cameraMoved" in action) this.#waiting = this.#waiting.filter((earlier) => !("cameraMoved" in earlier));
    this.#waiting.push(action);
    if (!this.#isBusy) this.#drain();
  }

  /** @param {string} path */
  #address(path) {
    return this.#token === null ? path : `${path}?${new URLSearchParams({ token: this.#token })}`;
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
      const response = await fetch(this.#address("/ui/step"), {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ state: this.#state, action }),
      });
      [reply, isOK] = [await response.json(), response.ok];
    } catch {
      this.#report("Ambit is not answering. Trying again…");
      this.#waiting.unshift(action);
      return await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    this.#report(isOK ? null : reply.error);
    if (!isOK) return;
    this.#state = reply.state;
    sessionStorage.setItem("state", JSON.stringify(reply.state));
    this.#draw(reply);
  }
}

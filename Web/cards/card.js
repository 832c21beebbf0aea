/** @import { Coordinate, Details, Form, Row, Screen, Send } from "../types.d.ts" */
import { reload, route } from "../core/address.js";
import { button, iconButton, linked, rowContent } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatDistance, formatShown, usesMiles } from "../core/format.js";
import { formFor } from "./form.js";
import { eraseButton } from "./recovery.js";

const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** @param {HTMLInputElement[]} inputs */
const valuesOf = (inputs) => Object.fromEntries(inputs.map((input) => [input.dataset.field, input.value]));

/** The card that shows the selected record, or the form that edits it. */
export class Card {
  #card = byId("card");
  /** What it shows: nothing, a record's details, or its form. */
  #showing = "";
  /** @type {Element | null} */
  #opener = null;
  /** The hosts that the page's security policy lets pictures come from. @type {string[] | null} */
  #policyHosts = null;
  /** @type {Set<string>} */
  #brokenPictures = new Set();
  /** @type {Row[]} */
  #nearby = [];

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    this.#card.onsubmit = (event) => {
      event.preventDefault();
      const form = /** @type {HTMLFormElement} */ (event.target);
      // An entry that was not touched is left out, since a browser may reformat its text.
      const changed = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[data-touched]")]);
      const unfinished = changed.find((input) => input.validity.badInput);
      if (unfinished) return this.showProblem(`${unfinished.labels?.[0].textContent} is not a whole date that exists.`);
      send({ savePressed: { values: valuesOf(changed) } });
    };
    this.#card.oninput = ({ target }) => {
      if (!(target instanceof Element)) return;
      if (target instanceof HTMLSelectElement && target.id === "form-layer") {
        const values = valuesOf(/** @type {HTMLInputElement[]} */ ([...this.#card.querySelectorAll("[data-touched]")]));
        return send({ formLayerChosen: { name: target.value, values } });
      }
      target.setAttribute("data-touched", "");
      if (target.matches("[data-position]")) send({ formTyped: { values: valuesOf(this.#positionInputs) } });
    };
    this.#card.addEventListener("error", ({ target }) => {
      if (!(target instanceof HTMLImageElement)) return;
      this.#brokenPictures.add(target.getAttribute("src") ?? "");
      send({ refreshed: {} });
    }, true);
    this.#card.onmouseover = ({ target }) => {
      const id = target instanceof Element && target.closest(".row")?.getAttribute("data-key");
      highlightOnMap(this.#nearby.find((row) => row.id === id)?.coordinate);
    };
    this.#card.onmouseleave = () => highlightOnMap(null);
  }

  get #positionInputs() {
    return /** @type {HTMLInputElement[]} */ ([...this.#card.querySelectorAll("[data-position]")]);
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw({ details, state: { form }, settings, map, center }, action) {
    this.#policyHosts ??= settings.pictureHosts;
    // The Content Security Policy is fixed when the page loads, so a newly allowed host needs a reload.
    if (!form && details?.picture?.url && !this.#policyHosts.includes(details.picture.host)) {
      return void setTimeout(reload);
    }
    const showing = form ? `form ${form.id} ${form.layer}` : details ? `details ${details.id}` : "";
    const [isNew, hadFocus] = [showing !== this.#showing, this.#card.contains(document.activeElement)];
    if (this.#showing === "") {
      this.#opener = document.activeElement;
      this.#card.classList.remove("right");
    }
    this.#showing = showing;
    this.#card.hidden = showing === "";
    document.body.classList.toggle("has-card", showing !== "");
    this.#nearby = details?.nearby ?? [];
    if (form) {
      // The form is made once, so that nothing disturbs what is being typed.
      if (isNew) this.#card.replaceChildren(formFor(form, details, Boolean(map)));
      for (const input of action === "recordDragged" ? this.#positionInputs : []) {
        input.value = form.entries.find(({ field }) => field === input.dataset.field)?.text ?? "";
      }
      this.#drawProblem(form, details);
    } else {
      render(this.#card, details && this.#detailsOf(details, usesMiles(settings.units)));
    }
    if (!isNew) return;
    // While the map flies, the pin is on its way to the middle.
    if (!center) this.#keepClearOfPin();
    this.#card.scrollTop = 0;
    if (form) /** @type {HTMLElement | null} */ (this.#card.querySelector("[data-field]"))?.focus();
    else if (details) this.#card.focus({ preventScroll: true });
    // On a phone, focus in the search field would bring up the keyboard.
    else if (hadFocus && this.#opener instanceof HTMLElement && !(this.#opener.id === "search" && isTouchScreen())) {
      this.#opener.focus({ preventScroll: true });
    }
  }

  /** The card changes sides only with its record, so that it never moves while it is in use. */
  #keepClearOfPin() {
    const [pin, card] = [
      document.querySelector(".pin.selected")?.getBoundingClientRect(),
      this.#card.getBoundingClientRect(),
    ];
    if (!pin || this.#card.hidden) return;
    if (pin.right > card.left && pin.left < card.right && pin.top < card.bottom) this.#card.classList.toggle("right");
  }

  /** @param {string} text */
  showProblem(text) {
    render(byId("form-problem"), text);
  }

  /**
   * @param {Form} form
   * @param {Details | null} details
   */
  #drawProblem({ problem, problemField }, details) {
    const isDeleted = details !== null && !details.row;
    const key = `${isDeleted} ${problem}`;
    if (byId("form-problem").dataset.about === key) return;
    byId("form-problem").dataset.about = key;
    const wasAboutDeletion = problemField === details?.id;
    render(
      byId("form-problem"),
      isDeleted
        ? [
          "This record has been deleted. ",
          button("Restore it", { restorePressed: { id: details.id } }, { class: "plain" }),
        ]
        : !wasAboutDeletion && problem,
    );
    for (const input of this.#card.querySelectorAll("[data-field]")) {
      input.ariaInvalid = String(input.getAttribute("data-field") === problemField);
    }
  }

  /**
   * @param {Details} details
   * @param {boolean} inMiles
   */
  #detailsOf({ id, row, subtitle, description, facts, picture, nearby, attachments, isShape, isArea }, inMiles) {
    const close = iconButton("close", "Close", { recordSelected: {} });
    if (!row) {
      return element(
        "article",
        { "data-key": `deleted ${id}` },
        element("header", {}, element("h2", { id: "card-title" }, "This record has been deleted"), close),
        element("p.quiet", {}, "It was removed in another window, by another program, or by a refresh."),
        element("div.line.actions", {}, button("Restore", { restorePressed: { id } })),
        eraseButton("Erase for good…", { record: { id } }),
      );
    }
    const degrees = (/** @type {number} */ value) => value.toLocaleString(undefined, { maximumFractionDigits: 6 });
    const at = row.coordinate;
    const position = at &&
      `${degrees(Math.abs(at.latitude))}°\u00a0${at.latitude < 0 ? "S" : "N"}, ${
        degrees(Math.abs(at.longitude))
      }°\u00a0${at.longitude < 0 ? "W" : "E"}`;
    return element(
      "article",
      { "data-key": id },
      element(
        "header",
        {},
        element(
          "div",
          {},
          element("h2", { id: "card-title" }, formatShown(row.title)),
          subtitle && element("p", { id: "card-subtitle" }, subtitle),
        ),
        close,
      ),
      element(
        "div.line.actions",
        {},
        button("Edit", { editPressed: { id } }),
        at && button("Zoom to", { recordVisited: { id } }),
        button("Delete", { deletePressed: { id } }, { class: "danger" }),
      ),
      element(
        "div.line.links",
        {},
        button("Add photo", null, { class: "plain writes", id: "add-photo" }),
        isShape && button("Reshape", { reshapePressed: { id } }, { class: "plain writes" }),
        isArea && button("Filter to this shape", { regionChosen: { region: { shape: { id } } } }, { class: "plain" }),
      ),
      attachments.map((attachment) => this.#attachmentOf(attachment)),
      picture && this.#pictureOf(picture, formatShown(row.title)),
      description && element("p.description", {}, linked(description)),
      element(
        "dl.facts",
        {},
        facts.map(({ label, value }) => element("div", {}, element("dt", {}, label), element("dd", {}, linked(value)))),
        position && element("div", {}, element("dt", {}, "Position"), element("dd", {}, position)),
      ),
      eraseButton("Erase for good…", { record: { id } }),
      nearby.length > 0 && element(
        "section",
        { id: "nearby" },
        element("h3", {}, "Nearby"),
        nearby.map((other) =>
          button(rowContent(other, formatDistance(other.metres ?? 0, inMiles)), { recordSelected: { id: other.id } }, {
            class: "row",
            "data-key": other.id,
          })
        ),
      ),
    );
  }

  /** @param {Details["attachments"][number]} attachment */
  #attachmentOf({ id, name, isPicture }) {
    const url = route(`/api/attachments/${id}`);
    return element(
      "figure",
      { "data-key": `attachment ${id}` },
      isPicture && !this.#brokenPictures.has(url) && element("img", { src: url, alt: name }),
      element(
        "figcaption.line",
        {},
        element("a", { href: url, download: name }, name),
        button("Remove", { attachmentRemoved: { id } }, { class: "plain writes", "aria-label": `Remove ${name}` }),
      ),
    );
  }

  /**
   * @param {NonNullable<Details["picture"]>} picture
   * @param {string} title
   */
  #pictureOf({ host, url }, title) {
    if (url && !this.#brokenPictures.has(url)) {
      return element("img", { src: url, alt: title, referrerpolicy: "no-referrer" });
    }
    const name = host.split("//")[1];
    return element(
      "div.no-picture",
      {},
      element(
        "span.quiet",
        {},
        url ? "The picture could not be loaded." : `The picture is on ${name}, which would see that you looked.`,
      ),
      url
        ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, `Open it on ${name}`)
        : button("Show pictures from there", { pictureHostToggled: { host, isAllowed: true } }, { class: "plain" }),
    );
  }
}

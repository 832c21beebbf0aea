/** @import { Preview, Report, Screen, Send } from "../types.d.ts" */
/** @import { Photos } from "./photos.js" */
/** @import { Progress } from "./transfer.js" */
import { route } from "../core/address.js";
import { button } from "../core/controls.js";
import { byId, element, inputById, render } from "../core/dom.js";
import { formatCount, formatInstant, plural } from "../core/format.js";
import { ImportPreview, notesOf } from "./preview.js";
import { drawRecovery } from "./recovery.js";
import { showSheet } from "./settings.js";
import { transfer } from "./transfer.js";

const FORMATS = { geojson: "GeoJSON", csv: "CSV", gpx: "GPX", kml: "KML" };

/** @typedef {{ name: string, request: (options: Record<string, string>) => [url: string, body: Blob | string], showsResult: boolean, isPreviewed?: boolean }} Job */

/** The sheet for importing, refreshing and exporting. */
export class DataSheet {
  #form = /** @type {HTMLFormElement} */ (byId("import-form"));
  /** What is being imported, and then what waits its turn. @type {Job[]} */
  #jobs = [];
  /** @type {Job | null} */
  #failed = null;
  /** What has become of each job since the sheet was opened. @type {HTMLElement[]} */
  #outcomes = [];
  #cancellation = new AbortController();
  #preview = new ImportPreview();
  #photos;
  #send;

  /**
   * @param {Send} send
   * @param {Photos} photos
   */
  constructor(send, photos) {
    this.#send = send;
    this.#photos = photos;
    byId("choose-file").onclick = () => byId("file").click();
    byId("file").onchange = () => {
      this.#importFiles(inputById("file").files);
      inputById("file").value = "";
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#importAddress(String(new FormData(this.#form).get("url")));
    };
    byId("data").addEventListener("click", ({ target }) => {
      const { job, source, name = "" } = (target instanceof HTMLElement && target.dataset) || {};
      if (job === "cancel") this.#cancellation.abort();
      if (job === "all") this.#jobs.forEach((waiting) => waiting.isPreviewed = false);
      if (job === "retry" && this.#failed) this.#start([{ ...this.#failed, isPreviewed: this.#failed.showsResult }]);
      if (source) {
        this.#start([{
          name,
          request: (options) => [route("/ui/refresh"), JSON.stringify({ ...options, source })],
          showsResult: false,
        }]);
      }
    });
    byId("data").addEventListener("close", () => {
      if (this.#jobs.length === 0) this.#show(this.#outcomes = []);
      if (!this.#preview.isOpen) return;
      this.#jobs.length = 1;
      this.#cancellation.abort();
    });
    this.#acceptDrops();
    // Leaving the page would cancel the work.
    addEventListener("beforeunload", (event) => this.#jobs.length > 0 && event.preventDefault());
  }

  /** @param {Screen} screen */
  draw(screen) {
    if (!showSheet("data", screen) || !screen.sheet) return;
    const { sheet: { sources, privateCount }, panel, title, exactLink, map } = screen;
    const counts = panel.counts.filter(({ inView }) => inView > 0).map(({ noun, inView }) =>
      `${formatCount(inView)} ${plural(noun, inView)}`
    );
    const inView = counts.length > 0 ? `${counts.join(" and ")}${map ? " in view" : ""}` : "";
    drawRecovery(screen, inView);
    render(
      byId("sources"),
      sources.length > 0 && element("h3", {}, "Sources"),
      sources.map(({ name, format, layer, importedAt, canBeRefreshed }) =>
        element(
          "div.line.source",
          {},
          element(
            "div",
            {},
            element("span", { title: name }, name),
            element(
              "span.quiet",
              {},
              `${format} · ${formatInstant(importedAt)}`,
            ),
          ),
          canBeRefreshed
            ? button("Refresh", null, { "data-source": layer, "data-name": name, "aria-label": `Refresh ${name}` })
            : element("span.quiet", {}, "Drop it again to update"),
        )
      ),
      counts.length > 0 && [
        element("h3", {}, `Export the ${inView}`),
        privateCount > 0 &&
        element("p.quiet", { id: "private-count" }, `Private zones leave out ${formatCount(privateCount)} of them.`),
        element(
          "div.line.exports",
          {},
          Object.entries(FORMATS).map(([format, label]) =>
            element("a.button", {
              href: route("/ui/export", { format, view: exactLink }),
              download: `${title}.${format}`,
            }, label)
          ),
        ),
      ],
    );
  }

  #acceptDrops() {
    let timer = 0;
    // A read-only page takes no files and no addresses.
    for (const name of ["drop", "paste"]) {
      addEventListener(name, (event) => {
        if (!document.body.classList.contains("read-only")) return;
        event.stopImmediatePropagation();
        if (name === "drop") event.preventDefault();
      });
    }
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      byId("drop-cover").hidden = false;
      // A drag that leaves the window sends no event that can be relied on.
      clearTimeout(timer);
      timer = setTimeout(() => byId("drop-cover").hidden = true, 400);
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      byId("drop-cover").hidden = true;
      const isOnRecord = event.target instanceof Element && event.target.closest("#card article");
      if (isOnRecord) this.#photos.attach([...event.dataTransfer.files]);
      else this.#importFiles(event.dataTransfer.files);
    });
    // A pasted address is only offered, since a paste may be a slip and fetching it tells a server.
    addEventListener("paste", ({ target, clipboardData }) => {
      const text = clipboardData?.getData("text").trim() ?? "";
      if (target instanceof Element && target.matches("input, textarea") || !/^https?:\/\//i.test(text)) return;
      /** @type {HTMLInputElement} */ (this.#form.elements.namedItem("url")).value = text;
      this.#send({ sheetChosen: { sheet: "data" } });
    });
  }

  /** @param {FileList | null} files */
  #importFiles(files) {
    const { photos, others } = Object.groupBy(
      files ?? [],
      ({ type }) => type.startsWith("image/") ? "photos" : "others",
    );
    if (photos) this.#photos.makePlaces(photos);
    if (!others) return;
    this.#start(
      others.map((file) => ({
        name: file.name,
        request: ({ secret: _, ...options }) => [route("/ui/upload", { ...options, name: file.name }), file],
        showsResult: true,
        isPreviewed: true,
      })),
    );
  }

  /** @param {string} url */
  #importAddress(url) {
    // Its query may hold a token, which is not for showing.
    this.#start([{
      name: url.split("?")[0].replace(/\/\/[^/]*@/, "//"),
      request: (options) => [route("/ui/import"), JSON.stringify({ ...options, url })],
      showsResult: true,
      isPreviewed: true,
    }]);
  }

  /** @param {Job[]} jobs */
  async #start(jobs) {
    this.#send({ sheetChosen: { sheet: "data" } });
    if (this.#jobs.push(...jobs) > jobs.length) return;
    this.#outcomes = [];
    for (let job; (job = this.#jobs[0]); this.#jobs.shift()) this.#outcomes.push(await this.#run(job));
    this.#show(this.#outcomes);
  }

  /** @param {Job} job */
  async #run(job) {
    const { url: _, ...options } = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(this.#form)));
    if (job.isPreviewed) options.preview = "yes";
    const showProgress = (/** @type {Progress} */ progress) =>
      this.#preview.isOpen || this.#show([...this.#outcomes, progressOf(job.name, progress)]);
    /** @type {(id: string, preview: Preview) => void} */
    const review = (id, preview) => {
      this.#show(this.#outcomes);
      // The sheet may have been closed during a long download.
      if (!this.#preview.isOpen) this.#send({ sheetChosen: { sheet: "data" } });
      this.#preview.show(id, preview, job.name, this.#jobs.length - 1);
    };
    showProgress({ activity: "Starting", fraction: 0 });
    this.#cancellation = new AbortController();
    try {
      const report = await transfer(...job.request(options), showProgress, review, this.#cancellation.signal);
      if (this.#jobs.length === 1) {
        this.#form.reset();
        if (!report.warnings.some((warning) => warning.includes("under Options"))) {
          byId("options").removeAttribute("open");
        }
      }
      this.#send(job.showsResult && report.layer ? { imported: { layer: report.layer } } : { refreshed: {} });
      return reportOf(job.name, report);
    } catch (error) {
      if (this.#preview.isOpen && this.#cancellation.signal.aborted) return element("div");
      const message = error instanceof Error ? error.message : String(error);
      this.#failed = job;
      if (message.includes("under Options")) byId("options").setAttribute("open", "");
      return element(
        "div.outcome.failed",
        {},
        element("strong", {}, "Nothing was changed"),
        element("p", {}, message),
        button("Try again", null, { "data-job": "retry" }),
      );
    } finally {
      this.#preview.close();
    }
  }

  /** @param {HTMLElement[]} parts */
  #show(parts) {
    render(byId("transfer"), parts.map((part) => part.cloneNode(true)));
    byId("transfer").scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {string} name
 * @param {Progress} progress
 */
function progressOf(name, { activity, records, fraction }) {
  return element(
    "div.outcome",
    { "aria-live": "off" },
    element(
      "div.line",
      {},
      element("strong", {}, name),
      button("Cancel", null, { class: "plain", "data-job": "cancel" }),
    ),
    element("progress", { value: fraction || null, "aria-label": activity }),
    element(
      "p.quiet",
      {},
      records ? `${activity}: ${formatCount(records)} ${plural("record", records)}` : `${activity}…`,
    ),
  );
}

/**
 * @param {string} name
 * @param {Report} report
 */
function reportOf(name, { summary, lines, warnings, revision }) {
  return element(
    "div.outcome.done",
    {},
    element("strong", {}, summary),
    element("p.quiet", {}, [name, ...lines].join(" · ")),
    notesOf(warnings),
    revision !== undefined &&
      button("Restore what it removed or overwrote", { revisionRestored: { id: revision } }, { class: "plain" }),
  );
}

/** @import { Preview, Report } from "../types.d.ts" */

/** @typedef {{ activity: string, records?: number, fraction: number }} Progress */

/**
 * Posts a file or a form, and follows the lines of progress that come back. Only XMLHttpRequest tells of an upload's.
 * @param {string} url
 * @param {Blob | string} body
 * @param {(progress: Progress) => void} listener
 * @param {(id: string, preview: Preview) => void} review Hears of each preview, after which the server waits.
 * @param {AbortSignal} signal Stops the request, which makes the server give up the work.
 * @returns {Promise<Report>}
 */
export function transfer(url, body, listener, review, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const lastLine = (/** @type {string} */ text) => JSON.parse(text.trimEnd().split("\n").at(-1) || "{}");
    request.open("POST", url);
    request.upload.onprogress = ({ loaded, total }) =>
      body instanceof Blob && listener({ activity: "Copying", fraction: loaded / total });
    let taken = 0;
    request.onprogress = () => {
      const end = request.responseText.lastIndexOf("\n") + 1;
      const line = lastLine(request.responseText.slice(taken, end));
      taken = end;
      if (line.activity) listener(line);
      if (line.preview) review(line.id, line.preview);
    };
    request.onload = () => {
      const { report, error } = lastLine(request.responseText);
      if (report) resolve(report);
      else reject(new Error(error));
    };
    request.onerror = () =>
      reject(
        new Error(
          `It did not reach Ambit, or Ambit stopped answering.${
            body instanceof Blob ? " A folder must be zipped first." : ""
          }`,
        ),
      );
    request.onabort = () => reject(new Error("Cancelled."));
    signal.onabort = () => request.abort();
    request.send(body);
  });
}

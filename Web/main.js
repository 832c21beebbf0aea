/// <reference path="./leaflet.d.ts" />
// The page only draws. Each action goes to the explorer in Swift, which answers with the next screen.
import { Card } from "./cards/card.js";
import { BulkEdit } from "./cards/bulk.js";
import { DataSheet } from "./cards/data.js";
import { showConnection, showNotice } from "./cards/messages.js";
import { Photos } from "./cards/photos.js";
import { drawErasure } from "./cards/recovery.js";
import { drawSettings } from "./cards/settings.js";
import { drawStyle } from "./cards/style.js";
import { offerTrackers } from "./cards/trackers.js";
import { Views } from "./cards/views.js";
import { followAddress, showLink } from "./core/address.js";
import { useColours } from "./core/colours.js";
import { Connection } from "./core/connection.js";
import { connectControls } from "./core/controls.js";
import { byId } from "./core/dom.js";
import { MapView } from "./map/map.js";
import { savePicture } from "./map/picture.js";
import { Panel } from "./panel/panel.js";
import { RecordTable } from "./table/table.js";

const connection = new Connection({
  draw(screen, action) {
    document.title = `${screen.title} – Ambit`;
    document.body.classList.remove("loading");
    document.body.classList.toggle("table", !screen.map);
    document.body.classList.toggle("empty", screen.panel.layers.length === 0);
    document.body.classList.toggle("read-only", screen.isReadOnly);
    useColours(screen.colours);
    // The table takes room from the map, so it comes first.
    table.draw(screen);
    panel.draw(screen, action);
    map.draw(screen, action);
    card.draw(screen, action);
    drawSettings(screen);
    drawStyle(screen);
    for (const part of [views, bulkEdit, photos]) part.draw(screen);
    data.draw(screen);
    drawErasure(screen);
    if (screen.notice) showNotice(screen.notice);
    byId("tools").onclick = async ({ target }) => {
      const text = target instanceof Element && target.closest("#save-picture") && await savePicture(screen);
      if (text) showNotice({ text, isProblem: true, offersUndo: false });
    };
    showLink(screen.link, screen.isNewPlaceInHistory);
  },
  connectionChanged: showConnection,
  actionFailed(text, action) {
    if (action === "savePressed") card.showProblem(text);
    else if (action === "cellEntered" || action === "cellPressed") table.showProblem(text);
    else showNotice({ text, isProblem: true, offersUndo: false });
  },
});
const send = connection.send.bind(connection);
const map = new MapView(send, (id) => [panel, table].forEach((part) => part.highlight(id)));
const panel = new Panel(send, (row) => map.highlight(row));
const card = new Card(send, (row) => map.highlight(row));
const table = new RecordTable(send, (row) => map.highlight(row));
const [views, bulkEdit, photos] = [new Views(send), new BulkEdit(send), new Photos(send)];
const data = new DataSheet(send, photos);
connectControls(send);
offerTrackers();

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element &&
    event.target.matches("textarea, input:not([type=range], [type=checkbox])");
  if (document.querySelector(":popover-open")) return;
  if (event.key === "Escape") send({ dismissed: {} });
  else if (isTyping) return;
  else if (event.key === "/") byId("search").focus();
  else if (event.key.toLowerCase() === "z" && (event.metaKey || event.ctrlKey)) {
    send(event.shiftKey ? { redoPressed: {} } : { undoPressed: {} });
  } else return;
  event.preventDefault();
});

/** @param {string} link */
const open = (link) =>
  send({ opened: { link, size: map.size, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone } });
followAddress(open);
open(location.hash);

/// <reference path="./leaflet.d.ts" />
// The page only draws. Each action goes to the explorer in Swift, which answers with the next screen.
import { Connection } from "./connection.js";
import { byId } from "./dom.js";
import { MapView } from "./map.js";
import { Panel } from "./panel.js";

const connection = new Connection(
  (screen) => {
    panel.draw(screen);
    map.draw(screen);
  },
  (problem) => {
    byId("notice").hidden = !problem;
    byId("notice").textContent = problem;
  },
);
const send = connection.send.bind(connection);
const map = new MapView(send);
const panel = new Panel(send);
send({ opened: { size: map.size } });

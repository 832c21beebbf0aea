/** @import { Dot, Send } from "../types.d.ts" */
/** @import { Dots } from "./dots.js" */
/** @import { Vectors } from "./vectors.js" */
import { route } from "../core/address.js";
import { byId } from "../core/dom.js";

const LONG_PRESS = 550;

/**
 * Turns presses on the map into actions, and names the dot under the pointer.
 * @param {L.Map} map
 * @param {{ dots: Dots, vectors: Vectors }} layers
 * @param {Send} send
 * @param {(dot: Dot | null) => void} hover
 */
export function followPointer(map, { dots, vectors }, send, hover) {
  const container = map.getContainer();
  let press = { x: 0, y: 0, start: 0, timer: 0, pin: "", isSpent: false, isTouch: false };
  const placeOf = (/** @type {L.LatLng} */ { lat, lng }) => ({ latitude: lat, longitude: lng });
  const giveUp = () => {
    clearTimeout(press.timer);
    press.pin = "";
  };

  container.addEventListener("pointerdown", (event) => {
    giveUp();
    const target = /** @type {Element} */ (event.target);
    if (!event.isPrimary || event.button !== 0 || target.closest(".leaflet-control")) return;
    if (container.classList.contains("sketching")) return void (press.isSpent = false);
    const [pin, at] = [target.closest(".pin")?.getAttribute("data-id") ?? "", placeOf(map.mouseEventToLatLng(event))];
    const timer = target.closest(".pin, .fix-handle") ? 0 : setTimeout(() => {
      press.isSpent = true;
      send({ pinDropped: { at } });
    }, LONG_PRESS);
    const isTouch = event.pointerType === "touch";
    press = { x: event.clientX, y: event.clientY, start: event.timeStamp, timer, pin, isSpent: false, isTouch };
  }, true);
  addEventListener("pointermove", (event) => {
    if (Math.hypot(event.clientX - press.x, event.clientY - press.y) <= (press.isTouch ? 8 : 3)) return;
    if (press.pin) press.isSpent = true;
    giveUp();
  }, true);
  addEventListener("pointerup", (event) => {
    // A pin that is held may be about to be dragged, so it is edited only once it is let go.
    if (press.pin && event.timeStamp - press.start >= LONG_PRESS) {
      press.isSpent = true;
      send({ editPressed: { id: press.pin } });
    }
    giveUp();
  }, true);
  addEventListener("pointercancel", giveUp, true);
  // A long press or a pin's drag ends in a click, and on a phone in a menu. Neither is meant.
  container.addEventListener("click", (event) => press.isSpent && event.stopPropagation(), true);
  container.addEventListener("contextmenu", (event) => press.isTouch && event.preventDefault());

  map.on("click", ({ containerPoint, latlng, originalEvent }) => {
    const [reach, at] = [press.isTouch ? 16 : 5, placeOf(latlng)];
    if (container.classList.contains("adding")) return send({ mapPressed: { at } });
    const dot = dots.at(containerPoint, reach);
    if (!dot && dots.hasDensityAt(containerPoint)) return send({ densityPressed: { at } });
    const [id, { shiftKey, metaKey, ctrlKey }] = [
      dot?.[0] ?? vectors.at(containerPoint, reach),
      /** @type {MouseEvent} */ (originalEvent),
    ];
    send(
      !id
        ? { mapPressed: { at } }
        : shiftKey || metaKey || ctrlKey
        ? { ticksToggled: { ids: [id] } }
        : { placePressed: { id } },
    );
  });
  container.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === container) send({ mapPressed: { at: placeOf(map.getCenter()) } });
  });

  /** @type {string | undefined} */
  let hovered;
  /** @param {Dot | null} dot */
  function point(dot) {
    if (dot?.[0] === hovered) return;
    hovered = dot?.[0];
    container.classList.toggle("pointing", Boolean(dot));
    byId("tooltip").hidden = true;
    hover(dot);
    // A frame has no names for its dots, so one is fetched only when the pointer rests on it.
    if (dot) setTimeout(() => hovered === dot[0] && showName(dot).catch(() => {}), 60);
  }
  /** @param {Dot} dot */
  async function showName([id, longitude, latitude]) {
    const response = await fetch(route(`/api/records/${id}`));
    const { name } = await response.json();
    if (hovered !== id || !name) return;
    const { x, y } = map.latLngToContainerPoint([
      latitude,
      longitude + 360 * Math.round((map.getCenter().lng - longitude) / 360),
    ]);
    Object.assign(byId("tooltip"), { textContent: name, hidden: false }).style.translate = `calc(${x}px - 50%) calc(${
      y - 14
    }px - 100%)`;
  }
  map.on(
    "mousemove",
    ({ containerPoint }) =>
      point(press.isTouch || container.classList.contains("adding") ? null : dots.at(containerPoint, 5)),
  );
  map.on("mouseout movestart click", () => point(null));
}

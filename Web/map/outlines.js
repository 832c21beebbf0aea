import { colour, onThemeChange } from "../core/dom.js";

/** The outlines' grid, in steps to the world. */
const GRID = 65536;
/** Closer than this, outlines drawn for a world map would only mislead. */
const CLOSEST_ZOOM = 10;

/** @param {number[]} steps One ring, as steps from each vertex to the next. */
function decodeRing(steps) {
  const ring = { path: new Path2D(), left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (let index = 0, x = 0, y = 0; index < steps.length; index += 2) {
    [x, y] = [x + steps[index], y + steps[index + 1]];
    ring.path.lineTo(x, y);
    [ring.left, ring.right] = [Math.min(ring.left, x), Math.max(ring.right, x)];
    [ring.top, ring.bottom] = [Math.min(ring.top, y), Math.max(ring.bottom, y)];
  }
  ring.path.closePath();
  return ring;
}

/**
 * Draws the built-in countries beneath the tiles, so that there is a map with no network.
 * @param {L.Map} map
 */
export async function addOutlines(map) {
  /** @type {number[][]} */
  const encoded = await (await fetch("/ui/map/outlines.json")).json();
  const rings = encoded.map(decodeRing);
  const layer = new L.GridLayer({ maxZoom: CLOSEST_ZOOM, zIndex: 0, className: "outlines" });
  layer.createTile = (tile) => {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = Math.round(256 * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    const span = GRID / 2 ** tile.z;
    const [left, top] = [tile.x * span, tile.y * span];
    const path = new Path2D();
    for (const ring of rings) {
      if (ring.right >= left && ring.left <= left + span && ring.bottom >= top && ring.top <= top + span) {
        path.addPath(ring.path);
      }
    }
    // An opaque tile is copied to the screen, and need not be blended into every frame.
    context.fillStyle = colour("sea");
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.scale(canvas.width / span, canvas.width / span);
    context.translate(-left, -top);
    context.fillStyle = colour("land");
    context.strokeStyle = colour("border");
    context.lineWidth = 0.7 * span / 256;
    context.lineJoin = "round";
    context.fill(path, "evenodd");
    context.stroke(path);
    return canvas;
  };
  layer.addTo(map);
  onThemeChange(() => layer.redraw());
  const markCloseUp = () => map.getContainer().classList.toggle("close-up", map.getZoom() > CLOSEST_ZOOM);
  map.on("zoom", markCloseUp);
  markCloseUp();
}

/** @import { History, Review, Screen } from "../types.d.ts" */
// A year, or any days, in figures.
import { button } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatCount, formatDays, formatDistance, plural, usesMiles } from "../core/format.js";
import { counted, inHistory, MODES, placeButton } from "./controls.js";

const DAY = 86_400_000;
/** What a day's level has added to it if its night was spent away. */
const AWAY = 8;

/**
 * @param {Review} review
 * @param {History} history
 * @param {Screen} screen
 */
export function reviewOf(review, { modes }, { state: { filters }, settings }) {
  const { countries, towns, topPlaces, newPlaces, daysWithoutCountry } = review;
  /** @type {[number, string, string][]} */
  const figures = [
    [countries.length, "country", "countries"],
    [review.townCount, "town", "towns"],
    [review.newPlaceCount, "new place", "new places"],
    [review.nightsAway, "night away", "nights away"],
  ];
  return [
    element(
      "div",
      { id: "years", role: "group", "aria-label": "Years" },
      review.years.map((year) => {
        const days = { first: `${year}-01-01`, last: `${year}-12-31` };
        const isChosen = filters.firstDay === days.first && filters.lastDay === days.last;
        return button(year, { daysChanged: isChosen ? {} : days }, { class: "chip", "aria-pressed": isChosen });
      }),
    ),
    element(
      "ul",
      { id: "review-figures" },
      figures.map(([count, one, many]) =>
        element("li", {}, element("strong", {}, formatCount(count)), " ", count === 1 ? one : many)
      ),
    ),
    section("Distance", review.bars.length > 0 && [distanceTable(review.bars, modes, usesMiles(settings.units))]),
    section(
      "Countries",
      countries.length > 0 && [
        areaTable(countries),
        element(
          "p.line.quiet",
          {},
          button("Save days per country as CSV", null, { id: "save-countries", class: "plain" }),
          daysWithoutCountry > 0 && `${counted(daysWithoutCountry, "day")} unknown`,
        ),
      ],
    ),
    section("Towns", towns.length > 0 && [areaTable(towns)]),
    section("Top places", topPlaces.length > 0 && topPlaces.map(placeButton)),
    section(
      "New places",
      newPlaces.length > 0 && review.newPlaceCount < review.placeCount && newPlaces.map(placeButton),
    ),
    section(
      "Calendar",
      review.calendar.length > 0 && [
        ...review.calendar.flatMap(calendarOf),
        element(
          "p.line.quiet.key",
          {},
          element("i", { "data-level": "4" }),
          "Stronger is further",
          element("i", { "data-level": "4", "data-away": true }),
          "Night away",
        ),
      ],
    ),
  ];
}

/** @param {string} csv */
export function saveCountries(csv) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: "days-per-country.csv" }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} title
 * @param {HTMLElement[] | false} content
 */
const section = (title, content) =>
  content && element("section.review", { "data-key": title }, element("h3", {}, title), content);

const month = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short", timeZone: "UTC" });

/**
 * @param {Review["bars"]} bars
 * @param {History["modes"]} modes
 * @param {boolean} inMiles
 */
function distanceTable(bars, modes, inMiles) {
  const sum = (/** @type {number[]} */ metres) => metres.reduce((total, part) => total + part, 0);
  const longest = Math.max(1, ...bars.map(({ metres }) => sum(metres)));
  return element(
    "div",
    { id: "months" },
    bars.map(({ first, last, metres }) => {
      const parts = modes.map(({ mode, colour }, index) => ({ mode, colour, metres: metres[index] })).filter((part) =>
        part.metres > 0
      );
      return button(
        [
          element(
            "span.quiet",
            {},
            first.slice(5, 7) === last.slice(5, 7) ? month.format(new Date(first)) : first.slice(0, 4),
          ),
          element(
            "span.stack",
            {},
            parts.map(({ colour, metres }) =>
              element("i", { style: `width: ${100 * metres / longest}%; background: var(--category-${colour})` })
            ),
          ),
          element("span.quiet", {}, formatDistance(sum(metres), inMiles)),
        ],
        { daysChanged: { first, last } },
        { title: parts.map(({ mode, metres }) => `${MODES[mode]} ${formatDistance(metres, inMiles)}`).join(", ") },
      );
    }),
  );
}

/** @param {Review["countries"]} areas */
function areaTable(areas) {
  return element(
    "table.areas",
    {},
    areas.map(({ name, days, firstVisit, isNew }) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, name),
        element("td.quiet", { "data-new": isNew }, `first ${formatDays(firstVisit)}`),
        element("td", {}, `${formatCount(days)} ${plural("day", days)}`),
      )
    ),
  );
}

/**
 * A column for each week. The date field offers the same days to the keyboard.
 * @param {Review["calendar"][number]} year
 */
function calendarOf({ first, levels }) {
  const [start, newYear] = [new Date(first), new Date(`${first.slice(0, 4)}-01-01`)];
  const offset = (start.getTime() - newYear.getTime()) / DAY + (newYear.getUTCDay() + 6) % 7;
  const cells = levels.map((level, index) => {
    const day = new Date(start.getTime() + index * DAY).toISOString().slice(0, 10);
    return level > 0 && element("i", {
      style: `grid-area: ${(offset + index) % 7 + 1} / ${Math.floor((offset + index) / 7) + 1}`,
      title: day,
      "data-level": String(level % AWAY),
      "data-away": level >= AWAY,
      "data-action": inHistory({ dayChosen: { day } }),
    });
  });
  const year = first.slice(0, 4);
  return [
    element("p.quiet", {}, year),
    element("div.calendar", { role: "img", "aria-label": `The days of ${year}, by distance` }, cells),
  ];
}

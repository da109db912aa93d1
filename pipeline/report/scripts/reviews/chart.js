// Shares over time, each point with its interval. Places across are percentages, so text keeps its size on a phone.
"use strict";

const PLOT = { top: 12, height: 200, bottom: 28, labels: 5 };

/** Counts years or quarters, so that a period with no reviews leaves a gap. */
function periodNumber(name) {
  const [year, quarter] = name.split(" Q").map(Number);
  return quarter ? 4 * year + quarter : year;
}

/** series: [{label, colour, points: [{name, share, selector}]}] */
function trendChart(series) {
  const names = [...new Set(series.flatMap((line) => line.points.map((point) => point.name)))].sort();
  if (names.length < 2) return null;
  const most = scaleFor(series.flatMap((line) => line.points.map((point) => point.share)));
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((size) => most / size <= 5);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, number) => number * step);
  const [start, span] = [periodNumber(names[0]), periodNumber(names.at(-1)) - periodNumber(names[0]) + 1];
  const x = (name, nudge = 0) => `${((periodNumber(name) - start + 0.5 + nudge) / span) * 100}%`;
  const y = (share) => PLOT.top + PLOT.height * (1 - Math.min(1, share / ticks.at(-1)));

  const grid = ticks.map((tick) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: y(tick), y2: y(tick) }),
    svg("text", { x: -8, y: y(tick) + 4, "text-anchor": "end" }, `${Number(points(tick))}%`),
  ]);
  const every = Math.ceil(span / PLOT.labels);
  const labels = names
    .filter((name) => (periodNumber(name) - start) % every === 0)
    .map((name) => svg("text", { x: x(name), y: y(0) + 20, "text-anchor": "middle" }, name));

  const lines = series.map((line, number) => {
    const nudge = (number - (series.length - 1) / 2) * Math.min(0.2, 0.015 * span);
    const places = line.points.map((point) => [x(point.name, nudge), y(valueOfShare(point.share))]);
    const joins = places
      .slice(1)
      .map(([x2, y2], at) => svg("line", { class: "join", x1: places[at][0], y1: places[at][1], x2, y2 }));
    const marks = line.points.map(({ name, share, selector }, at) => {
      const [[cx, cy], [low, high]] = [places[at], interval(share)];
      // The table below has the same links, so the keyboard skips these.
      return svg(
        "a",
        { href: quotesLink(selector), tabindex: -1 },
        svg("title", `${line.label}, ${name}: ${percent(valueOfShare(share))} (${intervalText(share)})`),
        svg("line", { class: "reach", x1: cx, x2: cx, y1: y(low), y2: y(high) }),
        high > ticks.at(-1) &&
          svg("text", { class: "cut", x: cx, y: PLOT.top, "text-anchor": "middle" }, "▲"),
        svg("circle", { cx, cy, r: 4.5 }),
      );
    });
    return svg("g", { class: line.colour }, joins, marks);
  });
  return el(
    "figure.chart",
    el(
      "figcaption",
      series.map((line) => el(`bdi.${line.colour}`, line.label)),
    ),
    svg("svg", { height: PLOT.top + PLOT.height + PLOT.bottom, "aria-hidden": true }, grid, labels, lines),
  );
}

function chartLine(label, colour, groups, selector) {
  const pointOf = (group) => ({
    name: group.name,
    share: group[selector.side],
    selector: { ...selector, ...group.state },
  });
  return { label, colour, points: groups.map(pointOf) };
}

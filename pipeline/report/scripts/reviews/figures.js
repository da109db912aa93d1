// Draws figures. Each is a link to its quotes. The overview's copy of this markup is templates/macros.html.
"use strict";

const ROWS = 20;
const FEW_REVIEWS = 10;

function intervalText(share) {
  const [low, high] = interval(share);
  return `${points(low)}–${percent(high)}`;
}

const quotesLink = (selector) => linkWith({ quotes: stateText(selector) });

function shareDetail(share, showTotal) {
  const count = showTotal
    ? `${grouped(share.reviews)} of ${grouped(share.total)}`
    : counted(share.reviews, "review");
  return el("span.detail", el("span.count", count), " ", el("span.interval", intervalText(share)));
}

/** The width of a bar that holds these shares and their intervals. A few reviews' wide interval may run past it. */
function scaleFor(shares) {
  const enough = shares.some((share) => share.total >= FEW_REVIEWS) ? FEW_REVIEWS : 0;
  return shares.reduce(
    (most, share) => Math.max(most, share.total < enough ? valueOfShare(share) : interval(share)[1]),
    0,
  );
}

function figureLink(share, selector, { scale, colour = selector.side, showTotal = false }) {
  const [low, high] = interval(share);
  const style = `--value: ${valueOfShare(share) / scale}; --low: ${low / scale}; --high: ${Math.min(1, high / scale)}`;
  return el(
    `a.figure.${colour}`,
    { href: quotesLink(selector) },
    el("span.share", percent(valueOfShare(share))),
    " ",
    el(high > scale ? "span.bar.cut" : "span.bar", { style }),
    shareDetail(share, showTotal),
  );
}

function headline(share, selector, verb, colour = selector.side) {
  return el(
    `a.headline.${colour}`,
    { href: quotesLink(selector) },
    el("span.share", percent(valueOfShare(share))),
    " ",
    el("span.verb", verb),
    " ",
    shareDetail(share, true),
  );
}

/** Complaints and praise side by side. `describe(figure)` gives a row's heading and what selects its reviews. */
async function figureTable(heading, figures, describe, showTotal = false) {
  if (!figures.length) return null;
  const scale = scaleFor(figures.flatMap((figure) => [figure.praise, figure.complaint]));
  const body = el("tbody");
  const more = await paged(body, figures, ROWS, (figure) => {
    const [label, selector] = describe(figure);
    const cell = (side) =>
      figureLink(figure[side], { ...selector, about: figure.subject, side }, { scale, showTotal });
    return tableRow(label, cell("complaint"), cell("praise"));
  });
  return [table("table.figures", [heading, "Complaints", "Praise"], body), more];
}

/** How the first share differs from the second, in words and in percentage points. */
function difference(first, second) {
  const verdict = judge(first, second);
  const [low, high] = differenceInterval(first, second).map((bound) => signed(points(bound)));
  return el(
    `span.difference.${verdict.split(" ")[0]}`,
    el("span.verdict", verdict),
    " ",
    el("span.detail", `${low} to ${high} points`),
  );
}

function subjectLink(subject, changes = {}) {
  return el("a.subject", { href: linkWith({ about: subject, ...changes }) }, subjectName(subject));
}

const noReviews = (car) => notice("There are no reviews of ", el("bdi", carName(car)), ".");

/** Says how many reviews are in none of the groups, as those with no date are in no period. */
function ungrouped(car, selection, groups, by) {
  const missing = groups.reduce((left, group) => left - group.selection.length, selection.length);
  const text = `: ${grouped(missing)} of ${counted(selection.length, "review")} left out, for lack of a ${CAR_FIELDS.includes(by) ? by : "date"}.`;
  return missing > 0 && el("p.aside.ungrouped", el("bdi.subject", carName(car)), text);
}

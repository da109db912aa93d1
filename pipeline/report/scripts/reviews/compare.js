// The view of two cars side by side.
"use strict";

const COLOURS = ["first", "second"];

/** The two cars of the state. One that is not chosen yet is the most reviewed that differs from the other. */
function carsCompared(state) {
  const field = ["model", "make", "year"].find((name) => known(name).length > 1);
  const popular = groupsOf(reviews.all, field)
    .sort((a, b) => b.selection.length - a.selection.length)
    .map((group) => group.state);
  const chosen = (suffix) => state.chosen || CAR_FIELDS.some((name) => state[name + suffix]);
  const other = (car) => popular.find((candidate) => carName(candidate) !== carName(car)) ?? {};
  const first = chosen("") ? carIn(state) : other(carIn(state, "2"));
  return [first, chosen("2") ? carIn(state, "2") : other(first)];
}

async function compareView(state) {
  const [subject, side, cars] = [subjectIn(state), sideIn(state), carsCompared(state)];
  // Written into the address, so that choosing "All" later does not bring the defaults back.
  const fields = CAR_FIELDS.flatMap((field) => [
    [field, cars[0][field]],
    [`${field}2`, cars[1][field]],
  ]);
  history.replaceState(null, "", linkWith({ ...Object.fromEntries(fields), chosen: 1 }));

  const selections = cars.map(ofCar);
  const picker = (car, place) =>
    el(
      `fieldset.${COLOURS[place]}`,
      el("legend", place ? "Second car" : "First car"),
      el("div.controls", carPicker(car, place ? "2" : "")),
    );
  const top = [
    el("h1", el("bdi.subject", carName(cars[0])), " against ", el("bdi", carName(cars[1]))),
    el("div.columns", cars.map(picker)),
    el("div.controls", subjectPicker(subject), sidePicker(side)),
  ];
  const empty = cars.find((_, place) => !selections[place].length);
  if (empty) return [top, noReviews(empty)];

  const shares = selections.map((selection) => figureOf(selection, subject)[side]);
  const overlap = reviews.cars.some((vehicle) => cars.every((car) => covers(car, vehicle)));
  return [
    top,
    overlap
      ? notice("Some reviews are on both sides, which makes a difference look smaller than it is.")
      : null,
    el("p.answer", verdictText(cars, shares, subject, side)),
    el(
      "div.columns.pair",
      cars.map((car, place) =>
        headline(shares[place], { ...car, about: subject, side }, el("bdi", carName(car)), COLOURS[place]),
      ),
    ),
    await comparisonOverTime(cars, selections, subject, side, state),
    await comparisonBySubject(cars, selections, side),
  ];
}

function verdictText(cars, shares, subject, side) {
  const [first, second] = cars.map((car) => el("bdi", carName(car)));
  const [verdict, about] = [judge(...shares), aboutSubject(subject)];
  const noun = side === "praise" ? "praise" : "complaints";
  if (verdict.startsWith("no"))
    return [
      el("strong", "No clear difference"),
      ` in ${noun} ${about} between `,
      first,
      " and ",
      second,
      ".",
    ];
  const amount = side === "praise" ? verdict.replace("fewer", "less") : verdict;
  return [first, ": ", el("strong", `${amount} ${noun}`), ` ${about} than `, second, "."];
}

/** rows: [{label, shares, selector}]. A car with no reviews in a row has no share. */
async function comparisonTable(heading, cars, rows) {
  if (!rows.length) return null;
  const scale = scaleFor(rows.flatMap((row) => row.shares.filter(Boolean)));
  const body = el("tbody");
  const more = await paged(body, rows, ROWS, ({ label, shares, selector }) => {
    const cell = (share, place) =>
      share
        ? figureLink(
            share,
            { ...cars[place], ...selector },
            { scale, colour: COLOURS[place], showTotal: true },
          )
        : el("span.aside", "no reviews");
    return tableRow(label, ...shares.map(cell), shares.every(Boolean) && difference(...shares));
  });
  return [
    table(
      "table.figures.compared",
      [heading, ...cars.map((car) => el("bdi", carName(car))), "The first has"],
      body,
    ),
    more,
  ];
}

async function comparisonOverTime(cars, selections, subject, side, state) {
  const times = timesKnown();
  const by = oneOf(state.by, times);
  if (!by) return null;
  const series = selections.map((selection) => figuresByGroup(selection, subject, by));
  const periods = new Map(series.flat().map((group) => [group.name, group.state]));
  const rows = [...periods.keys()].sort().map((name) => ({
    label: name,
    shares: series.map((groups) => groups.find((group) => group.name === name)?.[side]),
    selector: { ...periods.get(name), about: subject, side },
  }));
  return [
    el("div.heading", el("h2", "Did it change?"), choice("by", "By", by, Object.entries(times))),
    cars.map((car, place) =>
      el("p.change", el("bdi.subject", carName(car)), ": ", changesText(series[place], side)),
    ),
    cars.map((car, place) => ungrouped(car, selections[place], series[place], by)),
    trendChart(
      cars.map((car, place) =>
        chartLine(carName(car), COLOURS[place], series[place], { ...car, about: subject, side }),
      ),
    ),
    await comparisonTable(times[by], cars, rows),
  ];
}

async function comparisonBySubject(cars, selections, side) {
  const tallies = selections.map(tally);
  const subjects = figuresBySubject([...new Set(selections.flat())], side).filter(
    (figure) => figure[side].reviews,
  );
  const rowsOf = (kind) =>
    subjects
      .filter(({ subject }) => kindOf(subject) === kind)
      .map(({ subject }) => ({
        label: subjectLink(subject),
        shares: tallies.map((figureFor) => figureFor(subject)[side]),
        selector: { about: subject, side },
      }));
  return [
    subjects.length > 0 && el("h2", `${SIDE_NAMES[side]} about everything else`),
    await comparisonTable("Topic", cars, rowsOf("topic")),
    await comparisonTable("Part or feature", cars, rowsOf("term")),
  ];
}

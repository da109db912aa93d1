// The view of what one choice of cars is praised and blamed for.
"use strict";

const SUMMARY_STANDOUTS = 5;

async function summaryView(state) {
  const [car, side] = [carIn(state), sideIn(state)];
  const selection = ofCar(car);
  const top = [
    el(
      "h1",
      "What owners say",
      selection.length < reviews.all.length && [
        car.model ? " about the " : " about ",
        el("bdi", carName(car)),
      ],
    ),
    el("div.controls", carPicker(car), sidePicker(side, "Sort by")),
  ];
  if (!selection.length) return [top, noReviews(car)];

  const figures = figuresBySubject(selection, side);
  const overall = figureOf(selection, OVERALL);
  const next = ["trends", "cars"].find((view) => view in viewsOffered());
  const describe = ({ subject }) => [
    next ? subjectLink(subject, { view: next }) : el("span.subject", nameOf(subject)),
    car,
  ];
  const listOf = (heading, kind) =>
    figureTable(
      heading,
      figures.filter(({ subject }) => kindOf(subject) === kind),
      describe,
    );
  const standouts = reviews.contents.standouts
    .map(standoutOf)
    .filter((found) => covers(car, found.car) && covers(found.car, car));
  return [
    top,
    el(
      "div.columns.pair",
      headline(overall.complaint, { ...car, side: "complaint" }, "unhappy overall"),
      headline(overall.praise, { ...car, side: "praise" }, "happy overall"),
    ),
    standouts.length > 0 && [
      el("h2", "Stands out against other cars"),
      await standoutTable(standouts, SUMMARY_STANDOUTS),
    ],
    el("h2", "Praise and complaints"),
    await listOf("Topic", "topic"),
    await listOf("Part or feature", "term"),
    figures.every(({ subject }) => subject === OVERALL) &&
      notice("No opinion on a topic or a part was found in these reviews."),
  ];
}

// The view of one subject across makes, models or model years.
"use strict";

async function carsView(state) {
  const [car, subject, side] = [carIn(state), subjectIn(state), sideIn(state)];
  const levels = { model: "Model", make: "Make", year: "Model year" };
  const offered = Object.fromEntries(Object.entries(levels).filter(([field]) => known(field).length));
  const by = oneOf(state.by, offered);
  const low = (figure) => interval(figure[side])[0];
  const selection = ofCar(car);
  const figures = figuresByGroup(selection, subject, by).sort((a, b) => low(b) - low(a));
  const describe = (group) => {
    const chosen = { ...car, ...group.state };
    return [el("a", { href: linkTo({ ...chosen, about: state.about }) }, el("bdi", group.name)), chosen];
  };
  return [
    el("h1", el("span.subject", subjectName(subject)), `, by ${offered[by].toLowerCase()}`),
    el(
      "div.controls",
      subjectPicker(subject),
      choice("by", "By", by, Object.entries(offered)),
      carPicker(car),
      sidePicker(side, "Sort by"),
    ),
    el(
      "p.aside",
      "Sorted by the low end of each interval, so that a car with a handful of reviews does not lead by luck.",
    ),
    ungrouped(car, selection, figures, by),
    (await figureTable(offered[by], figures, describe, true)) ?? noReviews(car),
  ];
}

// Controls that choose a car, a subject, a side and a measure of time. One with nothing to choose is left out.
"use strict";

const LISTED_TERMS = 300;
const SIDE_NAMES = { complaint: "Complaints", praise: "Praise" };
const TIME_NAMES = { year: "Model year", date: "Year written", quarter: "Quarter written" };

const known = (field, cars = reviews.cars) => [...new Set(cars.map((car) => car[field]).filter(Boolean))];
const alphabetical = (names) => [...names].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/** Picking a model fills in its make, and a choice that no longer fits is dropped. */
function carPicker(car, suffix = "", fields = CAR_FIELDS) {
  const within = (wider) => reviews.cars.filter((vehicle) => covers(wider, vehicle));
  function pick(field, value) {
    const next = { ...car, [field]: value };
    if (field === "make") next.model = undefined;
    if (field === "model" && value) {
      const makes = known("make", within({ make: car.make, model: value }));
      if (makes.length === 1) next.make = makes[0];
    }
    if (!within(next).length) next.year = undefined;
    change(Object.fromEntries(CAR_FIELDS.map((name) => [name + suffix, next[name]])));
  }
  const wider = { make: {}, model: { make: car.make }, year: { make: car.make, model: car.model } };
  const labels = { make: "Make", model: "Model", year: "Year" };
  return fields
    .filter((field) => known(field).length)
    .map((field) => {
      const options = alphabetical(known(field, within(wider[field]))).map((value) => [value, value]);
      return choice(field + suffix, labels[field], car[field], [["", "All"], ...options], (value) =>
        pick(field, value),
      );
    });
}

const subjectIn = (state) => (reviews.subjects.includes(state.about) ? state.about : OVERALL);
const subjectName = (subject) => (subject === OVERALL ? "overall verdict" : nameOf(subject));
const aboutSubject = (subject) => (subject === OVERALL ? "overall" : `about ${nameOf(subject)}`);

let commonSubjects;

function subjectPicker(subject) {
  const spoken = (figure) => figure.praise.reviews + figure.complaint.reviews;
  commonSubjects ??= figuresBySubject(reviews.all)
    .sort((a, b) => spoken(b) - spoken(a))
    .map((figure) => figure.subject);
  function group(label, kind) {
    const subjects = commonSubjects.filter((other) => kindOf(other) === kind);
    const listed = subjects.filter((other, place) => place < LISTED_TERMS || other === subject);
    return el(
      "optgroup",
      { label },
      alphabetical(listed).map((other) => optionOf([other, nameOf(other)])),
    );
  }
  const options = [
    [OVERALL, subjectName(OVERALL)],
    group("Topics", "topic"),
    group("Parts and features", "term"),
  ];
  return choice("about", "About", subject, options);
}

const sideIn = (state) => oneOf(state.side, SIDE_NAMES);
const sidePicker = (side, label = "Count") => choice("side", label, side, Object.entries(SIDE_NAMES));

/** Those of TIME_NAMES that the reviews give. */
function timesKnown() {
  const dated = reviews.all.some((at) => reviews.date[at]);
  return Object.fromEntries(
    Object.entries(TIME_NAMES).filter(([by]) => (by === "year" ? known("year").length : dated)),
  );
}

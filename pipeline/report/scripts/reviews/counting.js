// Counts reviews. A figure is {subject, praise, complaint}, each side a share. See pipeline/answers/figures.py.
"use strict";

const kindOf = (subject) => subject.slice(0, subject.indexOf(":"));
const nameOf = (subject) => subject.slice(subject.indexOf(":") + 1);
const byText = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** A function from a subject to its figure among these reviews. */
function tally(selection) {
  const { facts, factStarts, subjects } = reviews;
  const counts = new Int32Array(2 * subjects.length);
  for (const at of selection)
    for (let own = factStarts[at]; own < factStarts[at + 1]; own++) counts[facts[own]]++;
  const numbers = new Map(subjects.map((subject, number) => [subject, number]));
  const share = (fact) => ({ reviews: counts[fact] ?? 0, total: selection.length });
  return (subject) => ({
    subject,
    praise: share(2 * numbers.get(subject)),
    complaint: share(2 * numbers.get(subject) + 1),
  });
}

/** What these reviews speak of, the subject with most on that side first. */
function figuresBySubject(selection, side = "complaint") {
  const other = SIDES.find((name) => name !== side);
  return reviews.subjects
    .map(tally(selection))
    .filter((figure) => figure.praise.reviews || figure.complaint.reviews)
    .sort(
      (a, b) =>
        b[side].reviews - a[side].reviews ||
        b[other].reviews - a[other].reviews ||
        byText(a.subject, b.subject),
    );
}

function figureOf(selection, subject) {
  const share = (side) => ({ reviews: saying(selection, subject, side).length, total: selection.length });
  return { subject, praise: share("praise"), complaint: share("complaint") };
}

/** For each way to group reviews: a review's group, as the state that selects it, or nothing if it does not say. */
const GROUPINGS = {
  make: ({ make }) => make && { make },
  model: ({ make, model }) => model && { make, model },
  year: ({ year }) => year && { year },
  date: (_, date) => date && { period: String(Math.floor(date / 10000)) },
  quarter: (_, date) =>
    date && { period: `${Math.floor(date / 10000)} Q${Math.ceil((Math.floor(date / 100) % 100) / 3)}` },
};

/** [{name, state, selection}], in order of name. */
function groupsOf(selection, by) {
  const keys = CAR_FIELDS.includes(by) ? reviews.vehicle : reviews.date;
  const [ofKey, ofName] = [new Map(), new Map()];
  for (const at of selection) {
    if (!ofKey.has(keys[at])) {
      const state = GROUPINGS[by](reviews.vehicles[reviews.vehicle[at]], reviews.date[at]);
      const name = state && (state.period ?? carName(state));
      if (name && !ofName.has(name)) ofName.set(name, { name, state, selection: [] });
      ofKey.set(keys[at], ofName.get(name));
    }
    ofKey.get(keys[at])?.selection.push(at);
  }
  return [...ofName.values()].sort((a, b) => byText(a.name, b.name));
}

function figuresByGroup(selection, subject, by) {
  return groupsOf(selection, by).map((group) => ({ ...group, ...figureOf(group.selection, subject) }));
}

function inPeriod(selection, period) {
  return (
    groupsOf(selection, period.includes("Q") ? "quarter" : "date").find((group) => group.name === period)
      ?.selection ?? []
  );
}

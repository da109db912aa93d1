// Every review as columns, and ways to select some. A selection is an array of positions, in order.
"use strict";

const CAR_FIELDS = ["make", "model", "year"];
const reviews = { contents: null, vehicles: [], subjects: [OVERALL], all: [], partStarts: [] };

/** The facts of the review at `position` are facts[factStarts[position]] up to the next review's. */
async function loadReviews(contents) {
  const parts = await Promise.all(contents.parts.map((part) => loadPayload(part.columns)));
  const total = (column) => parts.reduce((sum, part) => sum + part[column].length, 0);
  const [vehicles, subjects] = [new Map(), new Map([[OVERALL, 0]])];
  const numberIn = (known, key) => known.get(key) ?? known.set(key, known.size).get(key);
  const [vehicle, date] = [new Int32Array(total("date")), new Int32Array(total("date"))];
  const [facts, factStarts] = [new Int32Array(total("facts")), new Int32Array(total("date") + 1)];
  let position = 0;
  for (const part of parts) {
    const ownVehicles = part.vehicles.map((car) => numberIn(vehicles, JSON.stringify(car)));
    const ownSubjects = part.subjects.map((subject) => numberIn(subjects, subject));
    reviews.partStarts.push(position);
    date.set(part.date, position);
    vehicle.set(
      part.vehicle.map((own) => ownVehicles[own]),
      position,
    );
    facts.set(
      part.facts.map((fact) => 2 * ownSubjects[fact >> 1] + (fact & 1)),
      factStarts[position],
    );
    for (const size of part.sizes) factStarts[position + 1] = factStarts[position++] + size;
  }
  const duplicates = new Set(contents.duplicates);
  Object.assign(reviews, { contents, vehicle, date, facts, factStarts, subjects: [...subjects.keys()] });
  reviews.vehicles = [...vehicles.keys()].map((key) => carOf(...JSON.parse(key)));
  reviews.all = Array.from(date.keys()).filter((at) => !duplicates.has(at));
  reviews.cars = [...new Set(reviews.all.map((at) => vehicle[at]))].map((number) => reviews.vehicles[number]);
}

/** A car's fields are strings, as in an address. A field left out stands for any. */
function carOf(make, model, year) {
  return { make: make || undefined, model: model || undefined, year: year ? String(year) : undefined };
}

const carIn = (state, suffix = "") => carOf(...CAR_FIELDS.map((field) => state[field + suffix]));
const carName = (car) => [car.year, car.make, car.model].filter(Boolean).join(" ") || "all cars";
const covers = (car, vehicle) => CAR_FIELDS.every((field) => !car[field] || car[field] === vehicle[field]);

function withVehicle(selection, test) {
  const passes = reviews.vehicles.map(test);
  return selection.filter((at) => passes[reviews.vehicle[at]]);
}

const ofCar = (car) => withVehicle(reviews.all, (vehicle) => covers(car, vehicle));

/** The reviews that a stand-out is measured against: those that name another car as closely. */
function ofOtherCars(car, level) {
  return withVehicle(
    reviews.all,
    (vehicle) => vehicle[level] && (level === "make" || vehicle.model) && !covers(car, vehicle),
  );
}

function saying(selection, subject, side) {
  const { facts, factStarts } = reviews;
  const fact = 2 * reviews.subjects.indexOf(subject) + SIDES.indexOf(side);
  return selection.filter((at) => {
    for (let own = factStarts[at]; own < factStarts[at + 1]; own++) if (facts[own] === fact) return true;
    return false;
  });
}

async function matching(selection, query) {
  const alternatives = await Promise.all(query.map((keywords) => Promise.all(keywords.map(holding))));
  return selection.filter((at) => alternatives.some((masks) => masks.every((mask) => mask[at])));
}

async function holding(keyword) {
  const mask = new Uint8Array(reviews.date.length);
  const bucketOf = (part) => loadPayload(part.words[keyword.codePointAt(0) % part.words.length]);
  (await Promise.all(reviews.contents.parts.map(bucketOf))).forEach((bucket, part) => {
    for (const [word, positions] of bucket) {
      if (word[0] !== keyword[0] || !keywordMatches(keyword, word)) continue;
      for (const at of positions) mask[reviews.partStarts[part] + at] = 1;
    }
  });
  return mask;
}

const newestFirst = (selection) => [...selection].sort((a, b) => reviews.date[b] - reviews.date[a]);

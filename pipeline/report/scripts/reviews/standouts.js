// The view of complaints that stand out. pipeline/answers/standouts.py found them.
"use strict";

function standoutOf([level, make, model, year, subject, ...counts]) {
  const [own, others] = [0, 2].map((at) => ({ reviews: counts[at], total: counts[at + 1] }));
  return { level, car: carOf(make, model, year), subject, own, others };
}

async function standoutTable(standouts, pageSize = ROWS) {
  const scale = scaleFor(standouts.map((found) => found.own));
  const body = el("tbody");
  const more = await paged(body, standouts, pageSize, ({ level, car, subject, own, others }) => {
    const selector = { ...car, about: subject, side: "complaint" };
    return tableRow(
      [
        el("a", { href: linkTo(car) }, el("bdi", carName(car))),
        " ",
        el("span.subject.aside", subjectName(subject)),
      ],
      figureLink(own, selector, { scale, showTotal: true }),
      figureLink(others, { ...selector, others: level }, { scale, colour: "others", showTotal: true }),
    );
  });
  return [table("table.figures", ["Car and complaint", "This car", "Other cars"], body), more];
}

async function standoutsView(state) {
  const car = carIn(state);
  const levels = { model: "Models", year: "Model years", make: "Makes" };
  const offered = Object.entries(levels).filter(([level]) =>
    level === "make" ? !car.model && !car.year : level === "year" || !car.year,
  );
  const level = oneOf(state.level, Object.fromEntries(offered));
  const kinds = { term: "Parts and features", topic: "Topics" };
  const kind = oneOf(state.kind, kinds);
  const standouts = reviews.contents.standouts
    .map(standoutOf)
    .filter((found) => found.level === level && kindOf(found.subject) === kind && covers(car, found.car));
  return [
    el("h1", "Complaints that stand out"),
    el(
      "div.controls",
      carPicker(car),
      choice("level", "List", level, offered),
      choice("kind", "About", kind, Object.entries(kinds)),
    ),
    el(
      "p.aside",
      "Surest first. Each is in five reviews or more, and at least half again as common as for other cars. ",
      "Every car was tested on every subject, so the bar is raised until no more than 1 in 100 of those listed should be flukes.",
    ),
    standouts.length
      ? await standoutTable(standouts)
      : notice("Nothing stands out beyond what chance explains."),
  ];
}

// The view of one subject over time.
"use strict";

const FEW_PERIODS = 4;

/** A sentence on the steps that chance does not explain or, failing any, on a slow drift from first to last. */
function changesText(groups, side) {
  const noun = SIDE_NAMES[side].toLowerCase();
  if (groups.length < 2) return `too few periods to tell whether ${noun} changed.`;
  // Among many steps, a merely probable one is to be expected.
  const told = groups.length > FEW_PERIODS ? ["clearly"] : ["clearly", "probably"];
  function changeText(before, now, when) {
    const [sureness, direction] = judge(now[side], before[side]).split(" ");
    const figures = `from ${percent(valueOfShare(before[side]))} to ${percent(valueOfShare(now[side]))}`;
    return (
      told.includes(sureness) && `${sureness} ${direction === "more" ? "rose" : "fell"} ${when}, ${figures}`
    );
  }
  const steps = groups.slice(1).map((group, at) => changeText(groups[at], group, `in ${group.name}`));
  const [first, last] = [groups[0], groups.at(-1)];
  const changes =
    steps.filter(Boolean).join("; ") || changeText(first, last, `between ${first.name} and ${last.name}`);
  return changes ? `${noun} ${changes}.` : `no clear change in ${noun}.`;
}

function trendsView(state) {
  const [car, subject, side] = [carIn(state), subjectIn(state), sideIn(state)];
  const times = timesKnown();
  const by = oneOf(state.by, times);
  const selection = ofCar(car);
  const groups = figuresByGroup(selection, subject, by);
  const top = [
    el("h1", el("span.subject", subjectName(subject)), ", over time"),
    el(
      "div.controls",
      subjectPicker(subject),
      carPicker(car),
      choice("by", "By", by, Object.entries(times)),
      sidePicker(side),
    ),
  ];
  if (!groups.length) return [top, notice("None of these reviews gives that date.")];

  const selector = { ...car, about: subject, side };
  const scale = scaleFor(groups.map((group) => group[side]));
  const rows = groups.map((group, at) =>
    tableRow(
      group.name,
      figureLink(group[side], { ...selector, ...group.state }, { scale, showTotal: true }),
      at > 0 && difference(group[side], groups[at - 1][side]),
      at > 0 && difference(group[side], groups[0][side]),
    ),
  );
  return [
    top,
    el("p.answer", el("bdi.subject", carName(car)), ": ", changesText(groups, side)),
    ungrouped(car, selection, groups, by),
    trendChart([chartLine(`${SIDE_NAMES[side]} ${aboutSubject(subject)}`, side, groups, selector)]),
    table(
      "table.figures.trend",
      [times[by], SIDE_NAMES[side], "Against the one before", "Against the first"],
      el("tbody", rows),
    ),
  ];
}

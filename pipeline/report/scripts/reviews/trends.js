// The view of one subject over time.
"use strict";

const FEW_PERIODS = 4;

/** A sentence on the steps that chance does not explain. Among many steps, a merely probable one is to be expected. */
function changesText(groups, side) {
  const told = groups.length > FEW_PERIODS ? ["clearly"] : ["clearly", "probably"];
  const steps = groups.slice(1).flatMap((group, at) => {
    const [now, before] = [group[side], groups[at][side]];
    const [sureness, direction] = judge(now, before).split(" ");
    const figures = `from ${percent(valueOfShare(before))} to ${percent(valueOfShare(now))}`;
    const verb = direction === "more" ? "rose" : "fell";
    return told.includes(sureness) ? `${sureness} ${verb} in ${group.name}, ${figures}` : [];
  });
  const noun = SIDE_NAMES[side].toLowerCase();
  if (groups.length < 2) return `there is only one period to count ${noun} in.`;
  return steps.length
    ? `${noun} ${steps.join("; ")}.`
    : `no clear change in ${noun} from one period to the next.`;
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
    ),
  );
  return [
    top,
    el("p.answer", el("bdi.subject", carName(car)), ": ", changesText(groups, side)),
    ungrouped(car, selection, groups),
    trendChart([chartLine(`${SIDE_NAMES[side]} ${aboutSubject(subject)}`, side, groups, selector)]),
    table("table.figures", [times[by], SIDE_NAMES[side], "Against the one before"], el("tbody", rows)),
  ];
}

// The reviews page: which views there are, and which one the address asks for.
"use strict";

const VIEWS = {
  summary: summaryView,
  cars: carsView,
  compare: compareView,
  trends: trendsView,
  standouts: standoutsView,
  search: searchView,
};

/** The views that this data can fill, with their labels. */
function viewsOffered() {
  const varies = (fields) => fields.some((field) => known(field).length > 1);
  const labels = {
    summary: "Summary",
    cars: varies(CAR_FIELDS) && "By car",
    compare: varies(CAR_FIELDS) && "Compare",
    trends: Object.keys(timesKnown()).length && "Trends",
    standouts: varies(["make", "model"]) && "Stand-outs",
    search: "Search",
  };
  return Object.fromEntries(Object.entries(labels).filter(([, label]) => label));
}

let stateShown;

startPage(loadReviews, async ({ quotes, ...state }) => {
  // Opening and closing quotes leaves the page beneath as it is.
  if (stateText(state) !== stateShown) {
    const offered = viewsOffered();
    const view = oneOf(state.view, offered);
    const link = (name) => linkTo({ view: name, ...carIn(currentState()), about: state.about });
    stateShown = null;
    const shown = await showView(async () => {
      const contents = await VIEWS[view](state);
      return [tabs(offered, view, link), contents];
    });
    if (!shown) return;
    stateShown = stateText({ ...currentState(), quotes: null });
  }
  await showQuotes(quotes);
});

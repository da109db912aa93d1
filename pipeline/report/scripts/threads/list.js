// The list of threads.
"use strict";

const LISTED_THREADS = 30;
const THREAD_ORDERS = {
  comments: ["Most comments", (a, b) => b.comments - a.comments],
  good: ["Most good comments", (a, b) => b.good - a.good],
  overlooked: ["Most overlooked", (a, b) => b.overlooked - a.overlooked || b.comments - a.comments],
  newest: ["Newest", (a, b) => (a.date < b.date) - (a.date > b.date)],
};

async function listView(catalogue, state) {
  const order = oneOf(state.order, THREAD_ORDERS);
  const words = (state.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const sites = [...new Set(catalogue.map((listing) => listing.site))].sort();
  const found = catalogue
    .filter((listing) => !state.site || listing.site === state.site)
    .filter((listing) => words.every((word) => `${listing.title} ${listing.id}`.toLowerCase().includes(word)))
    .sort(THREAD_ORDERS[order][1]);
  const list = el("ol.listings");
  const more = await paged(list, found, LISTED_THREADS, (listing) =>
    el(
      "li",
      el(
        "h2",
        el(
          "a",
          {
            href: linkTo({
              site: listing.site,
              thread: listing.id,
              view: order === "overlooked" ? order : null,
            }),
            dir: "auto",
          },
          listing.title,
        ),
      ),
      listing.teaser && el("p.text", { dir: "auto" }, listing.teaser),
      el(
        "p.byline",
        sites.length > 1 && el("bdi", listing.site),
        listing.date && el("span", listing.date),
        el("span", counted(listing.comments, "comment")),
        el("span", `${grouped(listing.good)} likely good`),
        listing.overlooked > 0 && el("span", `${listing.overlooked} overlooked`),
      ),
    ),
  );
  return [
    el("h1", "Threads"),
    el(
      "div.controls",
      searchBox("Title", state.search ?? ""),
      sites.length > 1 &&
        choice("site", "Site", state.site, [["", "All"], ...sites.map((site) => [site, site])]),
      choice(
        "order",
        "Sort by",
        order,
        Object.entries(THREAD_ORDERS).map(([name, [label]]) => [name, label]),
      ),
    ),
    el(
      "p.aside",
      { role: "status" },
      counted(found.length, "thread"),
      found.length > 0 && ", each with its best comment",
    ),
    list,
    more,
  ];
}

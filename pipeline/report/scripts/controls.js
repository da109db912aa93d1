// The controls that both pages use.
"use strict";

/** `options` are [value, label] pairs, or ready elements. */
function choice(id, label, value, options, onPick = (picked) => change({ [id]: picked })) {
  const select = el(
    "select",
    { id, onchange: () => onPick(select.value) },
    options.map((option) => (Array.isArray(option) ? optionOf(option) : option)),
  );
  select.value = value ?? "";
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  return el("div.field", el("label", { for: id }, label), select);
}

const optionOf = ([value, label]) => el("option", { value }, label);

/** `value` if it is a key of `known`, else the first key: an address may hold anything. */
const oneOf = (value, known) => (Object.hasOwn(known, value) ? value : Object.keys(known)[0]);

function searchBox(label, value, placeholder) {
  const input = el("input", { id: "search", type: "search", value, placeholder, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    change({ search: input.value });
  };
  return el(
    "form.field.search",
    { role: "search", onsubmit },
    el("label", { for: "search" }, label),
    el("div", input, el("button", { id: "find" }, "Search")),
  );
}

function tabs(labels, current, link) {
  const tab = ([name, label]) =>
    el("a", { id: `tab-${name}`, href: link(name), "aria-current": name === current && "page" }, label);
  return el("nav.tabs", { "aria-label": "Views" }, Object.entries(labels).map(tab));
}

/** Fills `list` with the first of the items, and returns the button that adds the next. `render` may be async. */
async function paged(list, items, size, render) {
  let shown = 0;
  const button = el("button.more", { type: "button" });
  async function addPage() {
    const added = await Promise.all(items.slice(shown, shown + size).map(render));
    list.append(...added);
    shown += added.length;
    button.textContent = `Show more (${grouped(items.length - shown)} left)`;
    button.hidden = shown === items.length;
    return added[0];
  }
  let adding = Promise.resolve();
  button.onclick = () => {
    adding = adding
      .then(addPage)
      .then((first) => first?.querySelector("a, button")?.focus({ preventScroll: true }))
      .catch((error) => button.replaceWith(notice(error.message)));
  };
  await addPage();
  return button;
}

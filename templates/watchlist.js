"use strict";
const form = document.getElementById("controls");
const sections = [...document.querySelectorAll(".firms")].filter(card => card.querySelector("tbody")).map(card => ({
  card, open: false, fold: Number(card.dataset.fold),
  body: card.querySelector("tbody"), more: card.querySelector(".more"),
  rows: [...card.querySelectorAll("tbody tr")].map((element, rank) => ({
    element, rank,
    name: element.querySelector("b").textContent,
    text: plain([...element.querySelectorAll("b, small, p, li")].map(part => part.textContent).join(" ")),
    pd: Number(element.dataset.pd),
    rise: element.dataset.pd - element.dataset.before,
    exposure: Number(element.dataset.exposure),
  })),
}));
const byName = new Intl.Collator(undefined, {numeric: true}).compare;
let reversed = false;

function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function sort() {
  const key = form.elements.sort.value;
  const sign = (key === "rank" || key === "name") === reversed ? -1 : 1;
  // A firm without the figure comes last, whichever way the order runs.
  const compare = key === "name" ? (a, b) => sign * byName(a.name, b.name)
    : (a, b) => isNaN(a[key]) - isNaN(b[key]) || sign * (a[key] - b[key]);
  for (const {rows, body} of sections) {
    body.append(...rows.sort((a, b) => compare(a, b) || a.rank - b.rank).map(row => row.element));
  }
  for (const button of document.querySelectorAll("[data-sort]")) {
    button.parentElement.ariaSort = button.dataset.sort !== key ? null : sign > 0 ? "ascending" : "descending";
  }
  filter();
}

function filter() {
  const words = plain(form.elements.search.value).split(/\s+/).filter(Boolean);
  const chosen = ["level", "sector", "owner"].filter(field => form.elements[field]?.value);
  const filtering = words.length + chosen.length > 0;
  let total = 0;
  for (const section of sections) {
    let count = 0;
    for (const {element, text} of section.rows) {
      element.hidden = !(words.every(word => text.includes(word))
        && chosen.every(field => element.dataset[field] === form.elements[field].value));
      element.classList.toggle("folded", !element.hidden && ++count > section.fold && !section.open);
    }
    section.card.hidden = !count;
    section.more.hidden = count <= section.fold;
    section.more.textContent = section.open ? "Show fewer" : `Show all ${count}`;
    total += count;
  }
  const rest = " Firms that are not on this page are in scores.csv.";
  document.getElementById("matches").textContent =
    filtering ? `${total} ${total === 1 ? "row matches" : "rows match"}.${rest}` : "";
}

form.addEventListener("submit", event => event.preventDefault());
form.addEventListener("input", event => {
  if (event.target.name !== "sort") return filter();
  reversed = false;
  sort();
});
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => {
    reversed = form.elements.sort.value === button.dataset.sort && !reversed;
    form.elements.sort.value = button.dataset.sort;
    sort();
  });
}
for (const section of sections) {
  section.more.addEventListener("click", () => {
    section.open = !section.open;
    filter();
    if (!section.open) section.card.scrollIntoView();
  });
}
filter();
form.hidden = false;
document.body.classList.remove("loading");

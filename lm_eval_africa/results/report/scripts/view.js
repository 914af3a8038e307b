"use strict";
// The view: every choice on the page, held in the address after "#".
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const unique = (values) => [...new Set(values)];
const painters = [];
let view = new URLSearchParams();

const chosen = (name) => view.get(name) ?? "";

function choose(changes, { isNewPlace = false } = {}) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  history[isNewPlace ? "pushState" : "replaceState"](null, "", `#${view}`);
  paint();
  if (isNewPlace) goToPlace();
}

function paint() {
  for (const painter of painters) painter();
  for (const control of all("[data-view]")) {
    if (control.type === "checkbox") control.checked = Boolean(chosen(control.id));
    else if (control.value !== chosen(control.id)) control.value = chosen(control.id);
    if (control.selectedIndex === -1) control.selectedIndex = 0;
  }
}

function goToPlace() {
  const section = all("section").find(({ id }) => id === chosen("at"));
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

function readAddress() {
  view = new URLSearchParams(location.hash.slice(1));
  paint();
  goToPlace();
}

function start() {
  for (const control of all("[data-view]")) {
    control.addEventListener("input", () => {
      const value = control.type === "checkbox" ? (control.checked ? "1" : "") : control.value;
      choose({ [control.id]: value, at: control.closest("section").id });
    });
  }
  for (const link of all("nav a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      choose({ at: link.hash.split("=")[1] }, { isNewPlace: true });
    });
  }
  addEventListener("popstate", readAddress);
  readAddress();
}

// Text from data and models only ever becomes text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The options of a list. The first, whose value is empty, is called `none`.
function fill(id, none, values) {
  const options = [...(none ? [new Option(none, "")] : []), ...unique(values).map((value) => new Option(value, value))];
  const list = byId(id);
  const same = options.length === list.length && options.every((option, i) => option.value === list[i].value);
  if (!same) list.replaceChildren(...options);
}

// Letters that no accent takes apart, as a keyboard without them has them typed.
const PLAIN_LETTERS = { ɓ: "b", ɗ: "d", ɖ: "d", ɛ: "e", ǝ: "e", ə: "e", ƒ: "f", ɣ: "g", ƙ: "k", ŋ: "n", ɲ: "n", ɔ: "o", ʋ: "v", ƴ: "y", "’": "'", ʼ: "'" };

// Without accents, letter case or a choice of Unicode form.
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\p{Mn}\p{Cf}]/gu, "")
  .replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter).replace(/\s+/g, " ");

// Conveniences only: every page can be read, and every form sent, without this.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

for (const select of all(".filters select")) select.addEventListener("change", () => select.form.requestSubmit());

// Panes change without a load, so that what has been typed stays. The next submission opens on the same pane.
const tabs = all(".panes a:not(.to-rubric)");

function showPane(tab) {
  for (const each of tabs) {
    document.querySelector(each.hash).hidden = each !== tab;
    each.setAttribute("aria-current", each === tab);
  }
  sessionStorage.setItem("pane", tab.hash);
}

for (const tab of tabs) {
  tab.addEventListener("click", (event) => {
    event.preventDefault();
    showPane(tab);
  });
}
if (tabs.length) {
  const wanted = location.hash || sessionStorage.getItem("pane");
  showPane(tabs.find((tab) => "first" in tab.dataset) ?? tabs.find((tab) => tab.hash === wanted) ?? tabs[0]);
}

// Leaving, or sending one form, must not silently drop what has been typed in another.
const unsaved = new Set(all("form[data-unsaved]"));
for (const form of all(".desk form")) {
  form.addEventListener("input", () => unsaved.add(form));
  form.addEventListener("submit", () => unsaved.delete(form));
}
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

const rubric = document.querySelector(".rubric");

function fill(field, value) {
  field.value = value;
  unsaved.add(rubric);
}

for (const button of all(".reuse")) {
  button.addEventListener("click", () => {
    const item = button.closest(".item");
    const [comment, text] = [item.querySelector("textarea"), button.dataset.comment];
    const isOwn = comment.value.trim() && !all(".reuse", item).some((each) => each.dataset.comment === comment.value);
    if (!isOwn) fill(comment, text);
    else if (!comment.value.includes(text)) fill(comment, `${text} ${comment.value}`);
    fill(item.querySelector(".given"), button.dataset.points);
  });
}

function goTo(field) {
  field.focus();
  field.select?.();
  field.closest(".item")?.scrollIntoView({ block: "nearest" });
}

function actionFor(event) {
  const [key, field] = [event.key.toLowerCase(), event.target];
  const save = (then) => () => rubric.requestSubmit(rubric.querySelector(`[value=${then}][name=then]`));
  if (event.ctrlKey || event.metaKey) {
    if (field.form && field.form !== rubric) return key === "enter" && (() => field.form.requestSubmit());
    return rubric && !event.repeat && { enter: save("next"), s: save("stay") }[key];
  }
  if (event.altKey || event.isComposing) return null;
  const points = all(".items > .item .given, .overrule[open] .given");
  const onward = () => goTo(points[points.indexOf(field) + 1] ?? rubric.querySelector(".primary"));
  if (points.includes(field) && key === "enter") return onward;
  if (field.dataset?.full && key === "f") return () => (fill(field, field.dataset.full), onward());
  if (field.matches("input, textarea, select")) return key === "escape" && (() => field.blur());
  if (tabs[key - 1]) return () => showPane(tabs[key - 1]);
  const keys = {
    m: () => points.length && goTo(points.find((each) => !each.value) ?? points[0]),
    n: () => document.getElementById("skip").click(),
    "?": () => document.getElementById("keys").togglePopover(),
  };
  return rubric && keys[key];
}

addEventListener("keydown", (event) => {
  const action = tabs.length && event.key && actionFor(event);
  if (action) {
    event.preventDefault();
    action();
  }
});

document.querySelector(".clashes")?.scrollIntoView({ block: "nearest" });

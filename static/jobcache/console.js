// What htmx leaves to us: live parts that keep out of the way, the dialog, notices and selections.

const dialog = document.getElementById("dialog");
const notice = document.getElementById("notice");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (name, handle) => document.body.addEventListener(name, handle);

let noticeTimer;
function tell(message, failed) {
  notice.textContent = message;
  notice.classList.toggle("jc-failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), failed ? 12000 : 5000);
}

on("done", ({ detail }) => {
  dialog.close();
  if (!detail.failed) all("[data-row]").forEach((box) => (box.checked = false));
  tell(detail.message, detail.failed);
});
on("added", () => document.getElementById("add").reset());
on("htmx:sendError", () => tell("JobCache does not answer. What you see may be out of date.", true));
on("htmx:responseError", ({ detail: { xhr } }) =>
  tell(xhr.status === 403 ? "You may not do that." : `That failed (HTTP ${xhr.status}).`, true),
);

on("click", ({ target }) => target.closest("[data-close]") && dialog.close());
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

// Live parts. htmx gives the focus back to an element that has an id.

let isPressing = false;
addEventListener("pointerdown", () => (isPressing = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  addEventListener(name, () => (isPressing = false));
}

function isInUse(part) {
  const selection = getSelection();
  const focused = part.contains(document.activeElement) && document.activeElement;
  return (
    isPressing ||
    dialog.open ||
    part.querySelector("[data-row]:checked") || // or a ticked row could move off the page
    (!selection.isCollapsed && selection.containsNode(part, true)) ||
    (focused && focused.matches("textarea, select, input:not([type=checkbox])")) ||
    (focused && !focused.id && focused.matches(":focus-visible"))
  );
}

const isPoll = (config) => !config.triggeringEvent;
const KEPT = { "input[type=checkbox][id]": "checked", "details[id]": "open" };
let kept = [];

on("htmx:beforeRequest", (event) => {
  const { elt, requestConfig } = event.detail;
  if (document.hidden && elt.matches("[data-live]") && isPoll(requestConfig)) event.preventDefault();
});

on("htmx:beforeSwap", ({ detail }) => {
  const part = detail.target;
  if (!part.matches("[data-live]")) return;
  if (isPoll(detail.requestConfig) && (part.lastAnswer === detail.serverResponse || isInUse(part))) {
    detail.shouldSwap = false;
    return;
  }
  part.lastAnswer = detail.serverResponse;
  kept = Object.entries(KEPT).flatMap(([selector, name]) =>
    all(selector, part).map((element) => [element.id, name, element[name]]),
  );
});

on("htmx:afterSwap", ({ detail }) => {
  for (const [id, name, value] of kept.splice(0)) {
    const element = document.getElementById(id);
    if (element) element[name] = value;
  }
  if (detail.target === dialog && !dialog.open) dialog.showModal();
  showSelection();
});

// Rows that are ticked for a bulk action.

function showSelection() {
  const bar = document.getElementById("bulk");
  if (!bar) return;
  const boxes = all("[data-row]");
  const ticked = boxes.filter((box) => box.checked).length;
  const isWholePage = ticked > 0 && ticked === boxes.length;
  const head = document.getElementById("tick-all");
  if (head) Object.assign(head, { checked: isWholePage, indeterminate: ticked > 0 && !isWholePage });
  const total = Number(document.querySelector("[data-total]")?.dataset.total ?? 0);
  const everything = bar.elements.everything;
  everything.parentElement.hidden = !isWholePage || total <= ticked;
  everything.checked &&= !everything.parentElement.hidden;
  bar.querySelector("[data-total-here]").textContent = total.toLocaleString("en");
  bar.querySelector("output").value = `${(everything.checked ? total : ticked).toLocaleString("en")} selected`;
  bar.hidden = !ticked;
}

on("change", ({ target }) => {
  if (target.id === "tick-all") all("[data-row]").forEach((box) => (box.checked = target.checked));
  showSelection();
});

// Unfold takes every file input for a part of its own widget, and throws if it is not.
addEventListener("change", (event) => event.target.type === "file" && event.stopPropagation(), true);

addEventListener("keydown", (event) => {
  const search = document.querySelector("main input[type=search]");
  if (event.key === "/" && search && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    search.focus();
  }
});

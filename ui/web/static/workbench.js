// The workbench's views. The status line follows the editor's saves, and tells the others when a job has ended.

import { start as startView } from "./page.js";

export function start(element, trigger, actions) {
  startView(element, trigger, actions);
  if (actions.includes("refresh")) document.addEventListener("railqa:settled", () => element.offsetParent && trigger("refresh"));
  if (!actions.includes("watch")) return;
  document.addEventListener("railqa:saved", () => trigger("watch"));
  let known = "";
  new MutationObserver(() => {
    const ended = element.querySelector("[data-ended]")?.dataset.ended;
    if (ended && ended !== known) document.dispatchEvent(new Event("railqa:settled"));
    known = ended;
  }).observe(element, { childList: true, subtree: true, attributeFilter: ["data-ended"] });
}

document.addEventListener("railqa:visit", ({ detail }) => (location.search = detail.query));

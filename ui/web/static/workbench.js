// The workbench's views. They are told when the editor has saved, and when background work has ended.

import { start as startView } from "./page.js";

export function start(element, trigger, actions) {
  startView(element, trigger, actions);
  if (actions.includes("watch")) document.addEventListener("railqa:saved", () => trigger("watch"));
  if (actions.includes("refresh")) document.addEventListener("railqa:settled", () => element.offsetParent && trigger("refresh"));
}

document.addEventListener("railqa:visit", ({ detail }) => (location.search = detail.query));

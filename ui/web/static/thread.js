// The thread of questions and answers.

import * as page from "./page.js";
import { speak } from "./speaker.js";

const MOST_CARDS = 100;

export function start(element, trigger, actions) {
  page.start(element, trigger, actions);
  element.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.say) speak(button);
    if (button?.dataset.edit) edit(button.dataset.edit);
    if (button?.dataset.action === "rate") {
      for (const each of button.parentElement.children) each.setAttribute("aria-pressed", each === button);
    }
  });
  document.addEventListener("railqa:card", ({ detail }) => add(element.querySelector("#thread"), detail));
}

function add(thread, { html, spoken }) {
  // Only the latest question's choices can be picked.
  if (html.includes('class="asked"')) {
    for (const choice of thread.querySelectorAll("[data-once]")) choice.disabled = true;
  }
  thread.insertAdjacentHTML("beforeend", html);
  if (thread.children.length > MOST_CARDS) thread.firstElementChild.remove();
  const card = thread.lastElementChild;
  card.scrollIntoView({ block: "start" });
  if (spoken) speak(card.querySelector("[data-say]"));
}

function edit(question) {
  const box = document.querySelector("#question input, #question textarea");
  box.value = question;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}

// What every page does: pass presses to the server, and show its notices.

document.documentElement.lang = "zh-CN";

export function start(element, trigger, actions) {
  element.addEventListener("click", (event) => {
    const pressed = event.target.closest("[data-action]");
    if (!pressed || !actions.includes(pressed.dataset.action)) return;
    if (pressed.dataset.confirm && !confirm(pressed.dataset.confirm)) return;
    const checked = Array.from(element.querySelectorAll("input:checked"), (box) => box.value).join(" ");
    trigger(pressed.dataset.action, { checked, ...pressed.dataset });
  });
}

export function receive(signal) {
  if (!signal) return;
  document.querySelector("#notice.waiting")?.remove();
  const { name, detail } = JSON.parse(signal);
  document.dispatchEvent(new CustomEvent(`railqa:${name}`, { detail }));
}

function show(text, kind) {
  document.querySelector("#notice")?.remove();
  const notice = Object.assign(document.createElement("div"), { id: "notice", textContent: text });
  notice.className = kind;
  notice.setAttribute("role", kind === "failed" ? "alert" : "status");
  notice.addEventListener("click", () => notice.remove());
  document.body.append(notice);
  return notice;
}

export function notify(text, error = false) {
  const notice = show(text, error ? "failed" : "");
  setTimeout(() => notice.remove(), error ? 15000 : 4000);
}

// Stays until the server next answers.
export function wait(text) {
  show(text, "waiting");
}

// Resolves to the response, or throws the server's own message.
export async function request(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("连不上服务器。请检查网络后重试。");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.message ?? `服务器出错（${response.status}）。请稍后重试。`);
}

document.addEventListener("railqa:notice", ({ detail }) => notify(detail.text, detail.error));
document.addEventListener("railqa:top", () => scrollTo(0, 0));

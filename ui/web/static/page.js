// What every page does: pass presses to the server, and show its notices.

document.documentElement.lang = "zh-CN";

export function start(element, trigger, actions) {
  element.addEventListener("click", (event) => {
    const pressed = event.target.closest("[data-action]");
    if (!pressed || !actions.includes(pressed.dataset.action)) return;
    if (pressed.form) event.preventDefault();
    if (pressed.dataset.confirm && !confirm(pressed.dataset.confirm)) return;
    const checked = Array.from(element.querySelectorAll("input:checked"), (box) => box.value).join(" ");
    const fields = Object.fromEntries(new FormData(pressed.form ?? undefined));
    trigger(pressed.dataset.action, { checked, ...fields, ...pressed.dataset });
  });
  element.addEventListener("input", ({ target }) => {
    if (!target.matches(".filter")) return;
    for (const row of element.querySelectorAll("[data-filtered]")) row.hidden = !row.textContent.includes(target.value.trim());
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
  const response = await plainFetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("连不上服务器。请检查网络后重试。");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("登录已失效。请刷新页面重新登录；没保存的内容请先复制。");
  const body = await response.json().catch(() => ({}));
  const error = new Error(body.message ?? `服务器出错（${response.status}）。请稍后重试。`);
  throw Object.assign(error, { status: response.status });
}

// Gradio would report a failed event in English, and later reload the page. It is told that nothing changed.
const plainFetch = window.fetch.bind(window);
window.fetch = (path, options) => {
  const [route] = String(path).match(/\/gradio_api\/(run\/predict|upload)(?!_)/) ?? [];
  if (!route) return plainFetch(path, options);
  const bar = document.body.appendChild(Object.assign(document.createElement("div"), { className: "under-way" }));
  return request(path, options)
    .catch((error) => {
      notify(error.message, true);
      if (route.endsWith("upload")) throw error;
      return new Response('{"data": []}');
    })
    .finally(() => bar.remove());
};

// Gradio's own warnings, such as that of an oversized file, are hidden toasts.
new MutationObserver(() => {
  for (const toast of document.querySelectorAll(".toast-text:not([data-told])")) {
    toast.dataset.told = "";
    if (/size/i.test(toast.textContent)) notify("文件太大，没有上传。请拆成几个文件。", true);
    else if (!document.querySelector("#notice.failed")) notify("操作没有完成。请刷新页面后重试。", true);
  }
}).observe(document.querySelector(".toast-wrap") ?? document.body, { childList: true, subtree: true });

document.addEventListener("railqa:reveal", ({ detail }) => {
  setTimeout(() => document.querySelector(detail.selector)?.scrollIntoView({ block: "center" }), 100);
});
document.addEventListener("railqa:notice", ({ detail }) => notify(detail.text, detail.error));
document.addEventListener("railqa:card", () => document.querySelector("#notice.failed")?.remove());
document.addEventListener("railqa:top", () => scrollTo(0, 0));

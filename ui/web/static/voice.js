// The talk button: record, have the server transcribe, and ask what was heard.

import { request } from "./page.js";
import { record } from "./recorder.js";
import { audioContext, silence } from "./speaker.js";

const LABELS = { idle: "按一下，说出问题", opening: "正在打开麦克风…", listening: "正在听，说完会自动结束", hearing: "正在识别…" };
const NO_HTTPS = "这个地址不是 HTTPS，浏览器不允许使用麦克风。请打字提问，或请管理员用 railqa serve --https 启动。";

export function start(element, trigger) {
  const button = element.querySelector("#talk");
  const note = element.querySelector("#voice-note");
  const [words, bar, fetchButton] = note.children;
  let stop;
  let ready = false;

  function show(state) {
    button.dataset.state = state;
    button.querySelector("span").textContent = LABELS[state];
  }

  function tell(text, { offer = false, progress } = {}) {
    note.hidden = !text;
    words.textContent = text;
    fetchButton.hidden = !offer;
    bar.hidden = !progress;
    if (progress?.total) bar.value = progress.done / progress.total;
    else bar.removeAttribute("value");
  }

  // Follows a download to its end, and says what to do if the model is still missing.
  async function checkModel(path = "/api/voice", method = "GET") {
    let status = await (await request(path, { method })).json();
    const waited = status.fetching || method === "POST";
    while (status.fetching) {
      tell(status.message, { progress: status });
      await new Promise((resolve) => setTimeout(resolve, 500));
      status = await (await request("/api/voice")).json();
    }
    ready = status.ready;
    const remedy = status.may_fetch ? "需要联网下载一次，之后离线使用。" : "请培训员或维护员在这里下载；现在可以打字提问。";
    if (!ready) tell(status.message || `还没有语音识别模型。${remedy}`, { offer: status.may_fetch });
    else if (waited) tell("语音模型已就绪。按一下就可以提问。");
    return ready && !waited;
  }

  async function listen() {
    if (!isSecureContext) return tell(NO_HTTPS);
    tell("");
    silence();
    audioContext();
    show("opening");
    if (!ready && !(await checkModel())) return;
    stop = new AbortController();
    const recording = await record(stop.signal, (level) => {
      show("listening");
      button.style.setProperty("--level", Math.min(1, level * 8));
    });
    show("hearing");
    const { heard, message } = await (await request("/api/hear", { method: "POST", body: recording })).json();
    if (heard) trigger("ask", { question: heard, spoken: "1" });
    else tell(message);
  }

  const failed = (error) => tell(error.message);
  button.addEventListener("click", () => {
    if (button.dataset.state === "listening") stop.abort();
    if (button.dataset.state === "idle") listen().catch(failed).finally(() => show("idle"));
  });
  fetchButton.addEventListener("click", () => checkModel("/api/voice/fetch", "POST").catch(failed));
  document.addEventListener("railqa:card", () => bar.hidden && tell(""));
  if (!isSecureContext) tell(NO_HTTPS);
}

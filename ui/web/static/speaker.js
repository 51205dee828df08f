// Plays an answer while the server is still synthesising the rest of it.

import { notify, request } from "./page.js";

let context;
let current;

// Phones only start audio during a press, so every press that may lead to sound calls this.
export function audioContext() {
  context ??= new AudioContext();
  context.resume();
  return context;
}

export function silence() {
  if (!current) return;
  current.abort.abort();
  current.output.disconnect();
  current.button.removeAttribute("data-playing");
  current = undefined;
}

// Reads a button's `data-say`. Pressing the same button again stops it.
export async function speak(button) {
  const again = current?.button === button;
  silence();
  if (again) return;
  const mine = (current = { button, abort: new AbortController(), output: audioContext().createGain() });
  mine.output.connect(context.destination);
  button.dataset.playing = "";
  try {
    const response = await request("/api/say", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ text: button.dataset.say, stream: true }),
      signal: mine.abort.signal,
    });
    const end = await play(response, mine.output);
    await new Promise((resolve) => setTimeout(resolve, (end - context.currentTime) * 1000));
  } catch (error) {
    if (error.name !== "AbortError") notify(`无法朗读，请看文字。${error.message}`, true);
  }
  if (current === mine) silence();
}

// Queues each piece as it arrives, and returns the time at which the last one ends.
async function play(response, output) {
  const rate = Number(response.headers.get("X-Sample-Rate"));
  const reader = response.body.getReader();
  let end = 0;
  let left = new Uint8Array();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    // The network may cut a 16-bit sample in two.
    const bytes = new Uint8Array(left.length + read.value.length);
    bytes.set(left);
    bytes.set(read.value, left.length);
    const samples = new Int16Array(bytes.buffer, 0, bytes.length >> 1);
    left = bytes.slice(samples.byteLength);
    if (!samples.length) continue;
    const source = context.createBufferSource();
    const buffer = context.createBuffer(1, samples.length, rate);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    source.buffer = buffer;
    source.connect(output);
    end = Math.max(end, context.currentTime + 0.05);
    source.start(end);
    end += buffer.duration;
  }
  return end + 0.1;
}

// Records one question, and notices when the speaker has finished.

import { audioContext } from "./speaker.js";

const TICK_MS = 50;
const PAUSE_MS = 800;
const LEAST_SPEECH_MS = 250;
const WAIT_FOR_SPEECH_MS = 8000;
const LONGEST_MS = 60000;
const QUIETEST_SPEECH = 0.01;

const REFUSALS = {
  NotAllowedError: "麦克风被拒绝了。请在浏览器地址栏旁允许本页使用麦克风，再按一次；也可以打字提问。",
  NotFoundError: "没有找到麦克风。请接上麦克风再按一次，或打字提问。",
};

// Resolves to the recording once the speech ends or `stop` is signalled.
export async function record(stop, onLevel) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? "麦克风打不开，可能正被别的程序占用。请稍后再试，或打字提问。");
  });
  const source = audioContext().createMediaStreamSource(stream);
  try {
    const recorder = new MediaRecorder(stream);
    const recording = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
    recorder.start();
    await endOfSpeech(source, stop, onLevel);
    recorder.stop();
    return await recording;
  } finally {
    source.disconnect();
    for (const track of stream.getTracks()) track.stop();
  }
}

async function endOfSpeech(source, stop, onLevel) {
  const analyser = source.context.createAnalyser();
  source.connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  const started = performance.now();
  const heard = [];
  while (!stop.aborted) {
    analyser.getFloatTimeDomainData(samples);
    const level = Math.hypot(...samples) / Math.sqrt(samples.length);
    const time = performance.now() - started;
    heard.push({ level, time });
    onLevel(level);
    if (time > LONGEST_MS) throw new Error("录音超过了 60 秒，没有提交。请把问题说得简短些。");
    if (hasEnded(heard, time)) return;
    await new Promise((resolve) => setTimeout(resolve, TICK_MS));
  }
}

// Speech is what stands well above this recording's own background, so a noisy yard works too.
export function hasEnded(heard, now) {
  const levels = heard.map(({ level }) => level).sort((a, b) => a - b);
  const [background, loud] = [0.15, 0.95].map((share) => levels[Math.floor(share * levels.length)]);
  const threshold = Math.max(QUIETEST_SPEECH, background * 2, loud / 10);
  const speech = heard.filter(({ level }) => level > threshold);
  if (speech.length * TICK_MS >= LEAST_SPEECH_MS) return now - speech.at(-1).time > PAUSE_MS;
  return now > WAIT_FOR_SPEECH_MS;
}

// Draws the annotation editor from its state.

import { PAGE } from "./annotation.js";
import { draw, make, missingFrom } from "./labels.js";

const PARTS = { train: "训练集", validation: "验证集", test: "测试集" };

export function drawEditor(editor) {
  const { sentence, steps } = editor.annotation;
  editor.part("card").hidden = !sentence;
  editor.part("vacant").hidden = Boolean(sentence);
  for (const button of editor.element.querySelectorAll("[data-do=undo]")) button.disabled = !steps.length;
  drawList(editor);
  if (!sentence) return;
  drawSentence(editor);
  drawComparison(editor);
}

function button(action, data, className, ...children) {
  const made = make("button", { className }, ...children);
  Object.assign(made.dataset, { do: action, ...data });
  return made;
}

const sureness = ({ certainty }) => (certainty === null ? "" : `把握 ${Math.floor(certainty * 100) || "<1"}%`);

function drawSentence({ annotation: { sentence, listing }, element, part, label, type }) {
  const { state, source, text, labels } = sentence;
  const stateName = element.querySelector(`[data-state=${state}]`).dataset.name;
  const facts = [source, state === "confirmed" ? PARTS[sentence.part] : sureness(sentence)];
  part("about").replaceChildren(make("span", { className: "tag" }, stateName), " ", facts.filter(Boolean).join(" · "));
  for (const mark of draw(part("text"), text, labels, listing.types).children) {
    mark.classList.toggle("chosen", mark.dataset.start === String(label?.[0]));
  }
  const palette = listing.types.map((each, place) => {
    const made = button("type", { code: each.code }, "swatch", place < 10 ? make("kbd", {}, (place + 1) % 10) : "", each.name);
    made.style.setProperty("--colour", each.colour);
    return Object.assign(made, { ariaPressed: String(each === type) });
  });
  replace(part("palette"), palette);
  element.querySelector("[data-do=unlabel]").disabled = !label;
  element.querySelector("[data-do=reopen]").hidden = state === "waiting";
  element.querySelector("[data-do=discard]").hidden = state === "deleted";
}

function drawComparison({ annotation: { sentence, listing }, part }) {
  const { text, labels, suggested } = sentence;
  const [gone, come] = [missingFrom(labels, suggested), missingFrom(suggested, labels)];
  // An imported sentence never had pre-labels.
  part("comparison").hidden = !(gone.length + come.length) || sentence.imported;
  draw(part("before"), text, suggested, listing.types, gone);
  draw(part("after"), text, labels, listing.types, come);
  const retyped = gone.filter(([start, end]) => come.some((label) => label[0] === start && label[1] === end)).length;
  const counts = { 新增: come.length - retyped, 去掉: gone.length - retyped, 改类型: retyped };
  const changes = Object.entries(counts).filter(([, count]) => count);
  part("changes").textContent = changes.map(([name, count]) => `${name} ${count} 处`).join("，");
}

function drawList({ annotation: { listing, filter, offset, sentence }, element, part }) {
  const { items, types, total, counts, busy } = listing;
  for (const chip of element.querySelectorAll("[data-state]")) {
    chip.textContent = `${chip.dataset.name} ${counts[chip.dataset.state] ?? 0}`;
    chip.ariaPressed = String(chip.dataset.state === filter.state);
  }
  replace(part("code"), [new Option("全部类型", ""), ...types.map(({ name, code }) => new Option(name, code))]);
  part("code").value = filter.code;
  const rows = items.map((item) => {
    const note = busy.includes(item.id) ? "别人正在看" : item.state === "waiting" ? sureness(item) : "";
    const text = draw(make("span"), item.text, item.labels, types);
    const row = button("open", { id: item.id }, "", text, make("span", { className: "muted" }, note));
    return Object.assign(row, { ariaCurrent: String(item.id === sentence?.id) });
  });
  replace(part("rows"), rows);
  part("pager").hidden = total <= PAGE;
  part("page").textContent = `第 ${offset / PAGE + 1} / ${Math.ceil(total / PAGE)} 页，共 ${total} 句`;
  const [back, on] = part("pager").querySelectorAll("button");
  [back.disabled, on.disabled] = [!offset, offset + PAGE >= total];
  const hint = filter.state === "waiting" ? "没有待标注的句子。可以到“导入导出”里粘贴文本或打开文件。" : "这里没有句子。";
  part("reason").textContent = filter.words || filter.code ? "没有符合条件的句子。" : hint;
}

// Only what differs is replaced, because a click on a button that is replaced meanwhile is lost.
function replace(parent, children) {
  children.forEach((child, place) => {
    const old = parent.children[place];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastChild.remove();
}

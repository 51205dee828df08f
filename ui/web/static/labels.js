// Labelled text. A label is [start, end, type code], and counts code points where the browser counts UTF-16 units.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const same = (one, other) => String(one) === String(other);
export const overlaps = (one, other) => one[0] < other[1] && other[0] < one[1];
export const missingFrom = (others, labels) => labels.filter((label) => !others.some((other) => same(label, other)));

// A type's name is drawn by the style sheet, so the element holds the text and nothing else.
export function draw(element, text, labels, types, flagged = []) {
  const drawing = JSON.stringify([text, labels, types, flagged]);
  // Drawing it again would lose a selection that is being made.
  if (element.drawing === drawing) return element;
  element.drawing = drawing;
  const characters = [...text];
  const pieces = [];
  let done = 0;
  for (const label of labels) {
    const [start, end, code] = label;
    const type = types.find((each) => each.code === code);
    if (!type) continue;
    const mark = make("mark", { className: "entity" }, characters.slice(start, end).join(""));
    Object.assign(mark.dataset, { start, type: type.name });
    mark.classList.toggle("flagged", flagged.some((other) => same(label, other)));
    mark.style.setProperty("--colour", type.colour);
    pieces.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  element.replaceChildren(...pieces, characters.slice(done).join(""));
  return element;
}

// The [start, end] of what is selected inside the element, without white space at its ends.
export function selectedIn(element) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.containsNode(element, true)) return null;
  const characters = [...element.textContent];
  const offset = (node, units) => {
    const before = document.createRange();
    before.selectNodeContents(element);
    const side = before.comparePoint(node, units);
    if (side) return side < 0 ? 0 : characters.length;
    before.setEnd(node, units);
    return [...before.toString()].length;
  };
  const range = selection.getRangeAt(0);
  let [start, end] = [offset(range.startContainer, range.startOffset), offset(range.endContainer, range.endOffset)];
  while (start < end && !characters[start].trim()) start++;
  while (start < end && !characters[end - 1].trim()) end--;
  return start < end ? [start, end] : null;
}

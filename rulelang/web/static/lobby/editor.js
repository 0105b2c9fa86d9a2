/** A text box for rules. A copy of its text lies behind it, to number lines and mark problems. */

import { h } from "./dom.js";

/** @import { Problem, Spot } from "./api.js" */

const INDENT = "    ";

export class Editor {
  #box;
  #backdrop = h("div", { class: "backdrop", "aria-hidden": "true" });

  /** @param {HTMLTextAreaElement} box @param {() => void} changed */
  constructor(box, changed) {
    this.#box = box;
    box.before(this.#backdrop);
    box.addEventListener("input", () => {
      this.mark([], "bad");
      changed();
    });
    box.addEventListener("keydown", (event) => this.#indent(event));
  }

  get text() {
    return this.#box.value;
  }

  set text(text) {
    this.#box.value = text;
    this.mark([], "bad");
  }

  /** Put `text` in place of all that follows `start`, and go there. @param {string} text */
  write(text, start = this.text.length) {
    this.#box.setRangeText(text, start, this.text.length, "start");
    this.#box.dispatchEvent(new Event("input"));
    this.#box.focus();
  }

  /** Underline each line's first problem. @param {Problem[]} problems @param {string} tone */
  mark(problems, tone) {
    const spots = problems
      .flatMap(({ at, related }) => (related ? [at, related] : [at]))
      .filter((spot) => spot.typed);
    const lines = this.text.split("\n");
    const rows = lines.map((line, n) => {
      const spot = spots.find((each) => Math.min(each.line, lines.length) === n + 1);
      if (!spot) return h("div", {}, line);
      const letters = [...line];
      const start = spot.column - 1;
      const end =
        spot.end_line === spot.line ? Math.max(spot.end_column - 1, start + 1) : undefined;
      return h(
        "div",
        { class: tone },
        letters.slice(0, start).join(""),
        h("mark", {}, letters.slice(start, end).join("") || " "),
        end !== undefined && letters.slice(end).join(""),
      );
    });
    this.#backdrop.replaceChildren(...rows);
    this.#box.ariaInvalid = String(tone === "bad" && spots.length > 0);
  }

  /** @param {Spot} spot */
  select({ line, column, end_line, end_column }) {
    this.#box.focus();
    this.#box.setSelectionRange(this.#offset(line, column), this.#offset(end_line, end_column));
    this.#backdrop.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  /** Where the letter at `offset` is drawn, from the box's corner. @param {number} offset */
  placeOf(offset) {
    const lines = this.text.slice(0, offset).split("\n");
    const row = this.#backdrop.children[lines.length - 1];
    // Text wraps by whole words, so the probe needs the rest of the line after it.
    const [drawn, head] = [[...row.childNodes], lines[lines.length - 1]];
    const probe = h("span", {}, this.text.slice(offset).split("\n")[0] || " ");
    row.replaceChildren(head, probe);
    const [spot, corner] = [probe.getClientRects()[0], this.#box.getBoundingClientRect()];
    row.replaceChildren(...drawn);
    return { left: spot.left - corner.left, bottom: spot.bottom - corner.top };
  }

  /** Columns count code points, and the box counts UTF-16 units. */
  #offset(/** @type {number} */ line, /** @type {number} */ column) {
    const lines = this.text.split("\n");
    const before = [...(lines[line - 1] ?? "")].slice(0, column - 1).join("");
    return [...lines.slice(0, line - 1), before].join("\n").length;
  }

  /** Enter keeps the indentation, or adds a level after a colon. Tab is left to move the focus. */
  #indent(/** @type {KeyboardEvent} */ event) {
    const { selectionStart: start, selectionEnd: end } = this.#box;
    const line = this.text.slice(0, start).split("\n").at(-1) ?? "";
    if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      const indent = line.slice(0, line.length - line.trimStart().length);
      // Only this way of inserting can be undone. It is too slow for more than a few lines.
      document.execCommand("insertText", false, `\n${indent}${line.endsWith(":") ? INDENT : ""}`);
    } else if (event.key === "Backspace" && start === end && /^( {4})+$/.test(line)) {
      this.#box.setSelectionRange(start - INDENT.length, end);
    }
  }
}

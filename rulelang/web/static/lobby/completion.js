/** The list of what may be typed next in the workshop's text box. */

import { Refusal } from "./api.js";
import { counted } from "./controls.js";
import { h } from "./dom.js";

/** @import { Editor } from "./editor.js" */
/** @import { Completions, Suggestion } from "./host-api.js" */

/**
 * The server's answer for one word, which holds for as long as only that word grows.
 * @typedef {object} Offer
 * @property {string} before The text up to the caret, when it was asked for.
 * @property {string} after The text from the caret on.
 * @property {number} start Where the word starts.
 * @property {number} overhang How far it goes on after the caret.
 * @property {Suggestion[]} items
 */

const MOST_SHOWN = 200;
const LETTERS = /^[\p{L}\p{M}\p{N}_]*$/u;
/** Typing opens the list when the line up to the caret is like one of these. */
const CUES = [
  /[\p{L}_][\p{L}\p{M}\p{N}_]*$/u,
  /[^.\d]\.$|\{$/,
  /^[^"]*("[^"]*"[^"]*)*"[^"]*$/,
  /^\s*((extend|replace|remove)( \w+)?|set) $|\b(before|after) $/,
];

export class Completion {
  #list = h("div", { id: "suggestions", role: "listbox", "aria-label": "Suggestions" });
  #about = h("p", { id: "suggestion-about", class: "note" });
  #popup = h("div", { class: "completion", hidden: "" }, this.#list, this.#about);
  #status = h("p", { class: "unseen", role: "status" });
  /** @type {Offer | null} */
  #offer = null;
  /** @type {Suggestion[]} */
  #shown = [];
  #selected = -1;
  /** @type {"closed" | "typing" | "asked"} Why the list is open, or will be when it comes. */
  #mood = "closed";
  #isWaiting = false;
  #box;
  #editor;
  #ask;

  /**
   * @param {HTMLTextAreaElement} box
   * @param {Editor} editor
   * @param {(offset: number) => Promise<Completions>} ask
   */
  constructor(box, editor, ask) {
    this.#box = box;
    this.#editor = editor;
    this.#ask = ask;
    box.after(this.#popup, this.#status);
    box.ariaAutoComplete = "list";
    box.setAttribute("aria-controls", this.#list.id);
    box.addEventListener("input", (event) => this.#typed(/** @type {InputEvent} */ (event)));
    // Capturing, so as to have Enter before the editor does.
    box.addEventListener("keydown", (event) => this.#pressed(event), { capture: true });
    for (const type of ["blur", "pointerdown"]) box.addEventListener(type, () => this.#close());
    this.#popup.addEventListener("mousedown", (event) => event.preventDefault()); // Keep the focus.
  }

  /** Show all that may stand at the caret. */
  open() {
    this.#box.focus();
    this.#mood = "asked";
    this.#update();
  }

  /** @param {InputEvent} event */
  #typed({ inputType, data }) {
    const line = this.#before.slice(this.#before.lastIndexOf("\n") + 1);
    const isKey =
      inputType === "insertCompositionText" ||
      (inputType === "insertText" && [...(data ?? "")].length === 1) ||
      (inputType === "deleteContentBackward" && this.#mood !== "closed");
    if (!isKey || !CUES.some((cue) => cue.test(line))) return this.#close();
    if (this.#mood === "closed" || !this.#holds(this.#offer)) this.#mood = "typing";
    return this.#update();
  }

  /** Enter takes only what has been selected, so that it never changes a line that was typed. */
  #pressed(/** @type {KeyboardEvent} */ event) {
    const { key } = event;
    if (event.isComposing) return;
    const count = this.#shown.length;
    const isPlain = count > 0 && !(event.shiftKey || event.ctrlKey || event.metaKey);
    if (key === " " && event.ctrlKey) this.open();
    else if (isPlain && key === "ArrowDown") this.#select((this.#selected + 1) % count);
    else if (isPlain && key === "ArrowUp") this.#select((Math.max(this.#selected, 0) || count) - 1);
    else if (isPlain && key === "Tab") this.#take(Math.max(this.#selected, 0));
    else if (isPlain && key === "Enter" && this.#selected >= 0) this.#take(this.#selected);
    else {
      if (/^(Arrow|Page|Home|End|Escape|Enter)/.test(key)) this.#close();
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  get #before() {
    return this.#box.value.slice(0, this.#box.selectionEnd);
  }

  get #after() {
    return this.#box.value.slice(this.#box.selectionEnd);
  }

  /** @param {Offer | null} offer @returns {offer is Offer} */
  #holds(offer) {
    return (
      offer?.after === this.#after &&
      this.#before.startsWith(offer.before) &&
      LETTERS.test(this.#before.slice(offer.before.length))
    );
  }

  /** One request is under way at a time, and another follows if the word has ended meanwhile. */
  async #update() {
    if (this.#holds(this.#offer)) return this.#show(this.#offer);
    this.#hide();
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    try {
      this.#offer = await this.#fetch();
    } finally {
      this.#isWaiting = false;
    }
    if (this.#mood === "closed") this.#offer = null;
    else await this.#update();
  }

  /** The server counts code points, and the box counts UTF-16 units. @returns {Promise<Offer>} */
  async #fetch() {
    const [before, after] = [this.#before, this.#after];
    const letters = [...before, ...after];
    const units = (/** @type {number} */ offset) => letters.slice(0, offset).join("").length;
    try {
      const { start, end, items } = await this.#ask([...before].length);
      return { before, after, start: units(start), overhang: units(end) - before.length, items };
    } catch (error) {
      // The check of the same text is refused too, and says why.
      if (!(error instanceof Refusal)) throw error;
      return { before, after, start: before.length, overhang: 0, items: [] };
    }
  }

  /** @param {Offer} offer */
  #show({ start, items }) {
    const typed = this.#before.slice(start);
    const isAsked = this.#mood === "asked";
    const fitting = matching(items, typed).filter((item) => isAsked || item.insert !== typed);
    this.#hide();
    this.#shown = fitting.slice(0, MOST_SHOWN);
    if (isAsked || fitting.length) this.#status.textContent = counted(fitting.length, "suggestion");
    if (!fitting.length) return;
    const rows = this.#shown.map(({ label, kind }, index) => {
      const parts = [h("span", {}, label), " ", h("span", { class: "note" }, kind)];
      const row = h("div", { id: `suggestion-${index}`, role: "option" }, ...parts);
      row.addEventListener("click", () => this.#take(index));
      return row;
    });
    this.#list.replaceChildren(...rows);
    this.#about.replaceChildren("Tab takes the first. ↓ selects. Esc closes.");
    this.#popup.hidden = false;
    this.#list.scrollTop = 0;
    const { left, bottom } = this.#editor.placeOf(start);
    const room = this.#box.offsetWidth - this.#popup.offsetWidth;
    this.#popup.style.left = `${Math.min(left, room)}px`;
    this.#popup.style.top = `${bottom}px`;
    if (isAsked) this.#select(0);
    this.#popup.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} index */
  #select(index) {
    this.#list.children[this.#selected]?.removeAttribute("aria-selected");
    this.#list.children[this.#selected]?.removeAttribute("aria-describedby");
    this.#selected = index;
    const [row, { detail, note }] = [this.#list.children[index], this.#shown[index]];
    this.#about.replaceChildren(detail && h("code", {}, detail), note);
    row.ariaSelected = "true";
    row.setAttribute("aria-describedby", this.#about.id);
    row.scrollIntoView({ block: "nearest" });
    this.#box.setAttribute("aria-activedescendant", row.id);
  }

  /** @param {number} index */
  #take(index) {
    const [offer, { insert }] = [this.#offer, this.#shown[index]];
    if (this.#holds(offer)) {
      const [text, end] = [this.#box.value, this.#box.selectionEnd + offer.overhang];
      const closer = text[offer.start - 1] === '"' && text[end] !== '"' ? '"' : "";
      this.#box.setSelectionRange(offer.start, end);
      document.execCommand("insertText", false, insert + closer); // Only this way can be undone.
    }
    this.#close();
  }

  #close() {
    this.#mood = "closed";
    this.#offer = null;
    this.#hide();
  }

  #hide() {
    this.#shown = [];
    this.#selected = -1;
    this.#popup.hidden = true;
    this.#status.textContent = "";
    this.#box.removeAttribute("aria-activedescendant");
  }
}

/**
 * Those that begin with what is typed, and then those with a later word that does.
 * @param {Suggestion[]} items
 * @param {string} typed
 */
function matching(items, typed) {
  const plain = (/** @type {string} */ text) =>
    ` ${text.normalize().toLowerCase().replaceAll('"', "").replaceAll("_", " ")}`;
  const places = items.map((item) => plain(item.label).indexOf(plain(typed)));
  return [...items.filter((_, n) => places[n] === 0), ...items.filter((_, n) => places[n] > 0)];
}

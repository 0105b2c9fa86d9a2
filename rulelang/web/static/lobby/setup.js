/** The form that both of the host's pages have: a game, house rules, options and seats. */

import { byId } from "../table/dom.js";
import { Refusal } from "./api.js";
import { Checker } from "./checker.js";
import { counted, listed } from "./controls.js";
import { h } from "./dom.js";
import { gameChoice } from "./games.js";
import { checkRules, createTable, previewRules } from "./host-api.js";
import { HouseRules } from "./house-rules.js";
import { Options } from "./options.js";
import { notice, onPress, problemView } from "./problems.js";
import { Seats } from "./seats.js";

/** @import { Catalogue, Faulty, Game, Rules, Table, Verdict } from "./host-api.js" */
/** @import { Jump } from "./problems.js" */

/**
 * What a page adds to the form.
 * @typedef {object} Page
 * @property {(table: Table) => void | Promise<void>} started
 * @property {(game: Game) => void} [picked]
 * @property {() => void} [changed]
 * @property {() => string} [text] The typed rules.
 * @property {(verdict: Verdict) => void} [checked]
 * @property {Jump} [jump]
 */

/** The choices outlast a reload, and go along from one of the host's pages to the other. */
const CHOICES = "rulelang.choices";

export class Setup {
  #checker = new Checker((isCurrent) => this.#check(isCurrent));
  #houseRules = new HouseRules(byId("house-rules"), () => this.changed());
  #options = new Options(byId("options"), byId("options-tally"), () => this.changed());
  /** The last rules that were sound before their options were set. */
  #known = { rules: "", verdict: /** @type {Verdict | null} */ (null) };
  #seats;
  #game;
  #page;

  /** @param {Catalogue} catalogue @param {Page} page */
  constructor(catalogue, page) {
    const { games, chosen } = catalogue;
    /** @type {Partial<Rules>} */
    const saved = JSON.parse(sessionStorage.getItem(CHOICES) ?? "{}");
    const earlier = games.find(({ name }) => name === saved.game);
    this.#game = earlier ?? games.find(({ name }) => name === chosen) ?? games[0];
    this.#page = page;
    this.#seats = new Seats(byId("seats"), catalogue);
    byId("games").replaceChildren(...gameChoice(games, this.#game, (game) => this.#pick(game, {})));
    this.#pick(this.#game, earlier ? saved : {});

    onPress(byId("start"), byId("outcome"), "Dealing…", async () => {
      await page.started(await createTable(await this.rules(), this.#seats.seats));
      return null;
    });
    onPress(byId("preview"), byId("outcome"), "Writing the rulebook…", async () => {
      const { page } = await previewRules(await this.rules());
      window.open(page, "_blank", "noopener");
      return h("p", {}, h("a", { href: page, target: "_blank" }, "The rulebook"), " is ready.");
    });
  }

  /** The rules as chosen, once the options that they have are known. @returns {Promise<Rules>} */
  async rules() {
    await this.#checker.settled();
    return { ...this.withoutOptions(), options: this.#options.changes };
  }

  changed() {
    const [variants, options] = [this.#houseRules.names, this.#options.changes];
    sessionStorage.setItem(CHOICES, JSON.stringify({ game: this.#game.name, variants, options }));
    const extras = variants.length ? `, with ${counted(variants.length, "house rule")}` : "";
    byId("chosen").textContent = this.#game.title + extras;
    byId("verdict").ariaBusy = "true";
    byId("outcome").replaceChildren();
    this.#page.changed?.();
    this.#checker.changed();
  }

  /** @param {Game} game @param {Partial<Rules>} choices */
  #pick(game, { variants = [], options = {} }) {
    this.#game = game;
    this.#houseRules.offer(game.variants, variants);
    this.#options.reset(options);
    this.#seats.allow(game.players);
    this.#page.picked?.(game);
    this.changed();
  }

  /** @returns {Rules} */
  withoutOptions() {
    const text = this.#page.text?.() ?? "";
    if (/^game\s+"/m.test(text)) return { game: null, variants: [], text };
    return { game: this.#game.name, variants: this.#houseRules.names, text };
  }

  /** Only the rules without options can tell which options there are. */
  async #check(/** @type {() => boolean} */ isCurrent) {
    const rules = this.withoutOptions();
    const known = this.#known.rules === JSON.stringify(rules) ? this.#known.verdict : null;
    let verdict = known ?? (await verdictOn(rules));
    if (!isCurrent()) return;
    if (verdict.ok) {
      this.#known = { rules: JSON.stringify(rules), verdict };
      this.#options.offer(verdict.options);
      const options = this.#options.changes;
      if (Object.keys(options).length) verdict = await verdictOn({ ...rules, options });
    }
    if (isCurrent()) this.#show(verdict);
  }

  /** @param {Verdict} verdict */
  #show(verdict) {
    if (verdict.ok) this.#seats.allow(verdict.players);
    this.#houseRules.mark(verdict.ok ? [] : verdict.problems);
    byId("verdict").replaceChildren(verdict.ok ? "" : this.#explained(verdict));
    byId("verdict").ariaBusy = "false";
    this.#page.checked?.(verdict);
  }

  /** @param {Faulty} verdict */
  #explained({ error, problems }) {
    const sides = new Set(problems.flatMap((problem) => this.#houseRules.sidesOf(problem)));
    const title = sides.size ? `${listed([...sides])} cannot be played together.` : error;
    return notice("bad", title, ...problems.map((each) => problemView(each, this.#page.jump)));
  }
}

/** @param {Rules} rules @returns {Promise<Verdict>} */
async function verdictOn(rules) {
  try {
    return await checkRules(rules);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, error: error.message, problems: error.problems };
  }
}

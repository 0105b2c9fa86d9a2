/** What the host can ask of the server, and the shapes of its answers. */

import { KEY, request } from "./api.js";

/** @import { Problem } from "./api.js" */

/** @typedef {string | number | boolean | null | number[]} Value */
/** @typedef {{name: string, title: string, about: string, includes: string[]}} Variant */
/** @typedef {{name: string, about: string}} Bot */
/** @typedef {{name: string, bot: string | null}} Seat */
/** @typedef {{link: string, page: string}} WayIn */
/**
 * @typedef {object} Game
 * @property {string} name
 * @property {string} title
 * @property {string} about
 * @property {number[]} players
 * @property {string} extends
 * @property {Variant[]} variants
 */
/**
 * @typedef {object} Catalogue
 * @property {Game[]} games
 * @property {string | null} chosen
 * @property {Bot[]} bots
 * @property {{name: number, text: number}} limits
 */
/**
 * @typedef {object} Rules
 * @property {string | null} game
 * @property {string[]} variants
 * @property {Record<string, Value>} [options]
 * @property {string} text
 */
/**
 * @typedef {object} Option
 * @property {string} name
 * @property {string} type
 * @property {Value} value
 * @property {Value[] | null} choices
 * @property {number | null} lowest
 * @property {number | null} highest
 * @property {boolean} may_be_none
 * @property {string} note
 */
/** @typedef {{ok: false, error: string, problems: Problem[]}} Faulty */
/** @typedef {{ok: true, warnings: Problem[], players: number[], options: Option[], file_name: string}} Sound */
/** @typedef {Sound | Faulty} Verdict */
/** @typedef {{label: string, insert: string, kind: string, detail: string, note: string}} Suggestion */
/** @typedef {{start: number, end: number, items: Suggestion[]}} Completions In code points. */
/**
 * @typedef {object} Failure
 * @property {string} title
 * @property {Problem} problem
 * @property {[string, string][]} values
 * @property {string} scenario
 * @property {string | null} page
 */
/**
 * @typedef {object} Trial
 * @property {boolean} passed
 * @property {string} report
 * @property {number} games
 * @property {{passed: number, failed: number}} scenarios
 * @property {Failure[]} failures
 */
/**
 * @typedef {object} Table
 * @property {number} id
 * @property {string} title
 * @property {string[]} variants
 * @property {number} created
 * @property {number} moves
 * @property {boolean} is_over
 * @property {(Seat & (WayIn | {link: null, page: null}))[]} seats
 * @property {WayIn} spectator
 * @property {string | null} replay
 * @property {string | null} download
 */

const API = `../api/host/${KEY}`;

/** @returns {Promise<Catalogue>} */
export const getCatalogue = () => request("GET", `${API}/catalogue`);

/** @param {Rules} rules @returns {Promise<Verdict>} */
export const checkRules = (rules) => request("POST", `${API}/check`, rules);

/** @param {Rules} rules @param {number} offset @returns {Promise<Completions>} */
export const completeRules = (rules, offset) =>
  request("POST", `${API}/complete`, { ...rules, offset });

/** @param {Rules} rules @param {number} games @returns {Promise<Trial>} */
export const testRules = (rules, games) => request("POST", `${API}/test`, { ...rules, games });

/** @param {Rules} rules @returns {Promise<{page: string}>} */
export const previewRules = (rules) => request("POST", `${API}/preview`, rules);

/** @returns {Promise<{tables: Table[]}>} */
export const getTables = () => request("GET", `${API}/tables`);

/** @param {Rules} rules @param {Seat[]} seats @returns {Promise<Table>} */
export const createTable = (rules, seats) => request("POST", `${API}/tables`, { ...rules, seats });

/** @param {number} id */
export const deleteTable = (id) => request("DELETE", `${API}/tables/${id}`);

/** @param {number} id @param {number} seat @param {string | null} bot */
export const setBot = (id, seat, bot) =>
  request("POST", `${API}/tables/${id}/seats/${seat}`, { bot });

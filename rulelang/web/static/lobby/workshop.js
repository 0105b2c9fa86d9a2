/** The workshop: type a house rule, check and test it, and keep it or play it. */

import { byId } from "../table/dom.js";
import { KEY, Refusal } from "./api.js";
import { Completion } from "./completion.js";
import { counted } from "./controls.js";
import { h } from "./dom.js";
import { Editor } from "./editor.js";
import { completeRules, testRules } from "./host-api.js";
import { openPage } from "./opening.js";
import { attempt, notice, onPress, problemView } from "./problems.js";
import { Setup } from "./setup.js";
import { trialView } from "./trial.js";

/** @import { Game, Verdict } from "./host-api.js" */

const UNNAMED = "house_rule.rules";

await openPage((catalogue) => {
  /** Where this browser keeps the text. Each game has its own. */
  let draft = "";
  let fileName = UNNAMED;
  const box = /** @type {HTMLTextAreaElement} */ (byId("text"));
  const editor = new Editor(box, () => {
    setup.changed();
    localStorage.setItem(draft, editor.text);
  });
  const setup = new Setup(catalogue, {
    text: () => editor.text,
    jump: (spot) => editor.select(spot),
    changed: () => byId("trial").classList.add("outdated"),
    picked(game) {
      draft = `rulelang.draft.${game.name}`;
      editor.text = localStorage.getItem(draft) || starter(game);
      byId("trial").replaceChildren();
    },
    checked(verdict) {
      fileName = verdict.ok ? verdict.file_name : UNNAMED;
      showVerdict(verdict, editor);
    },
    started: (table) => location.assign(`../host/${KEY}#table-${table.id}`),
  });

  const completion = new Completion(box, editor, (at) => completeRules(setup.withoutOptions(), at));
  byId("suggest").addEventListener("click", () => completion.open());

  onPress(byId("test"), byId("trial"), "Testing. This can take a minute…", async () => {
    const games = Number(/** @type {HTMLSelectElement} */ (byId("test-games")).value);
    byId("trial").classList.remove("outdated");
    const rules = await setup.rules();
    const trial = await testRules(rules, games);
    const problems = trial.failures.map((failure) => failure.problem);
    if (problems.length && rules.text === editor.text) editor.mark(problems, "bad");
    return trialView(trial, editor);
  });

  byId("download").addEventListener("click", async () => {
    const { text } = await setup.rules();
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    h("a", { href, download: fileName }).click();
    URL.revokeObjectURL(href);
  });

  const chooser = /** @type {HTMLInputElement} */ (byId("file"));
  byId("open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () =>
    attempt(byId("verdict"), async () => {
      const [file] = chooser.files ?? [];
      chooser.value = "";
      const text = await textOf(file, catalogue.limits.text);
      const question = `Put ${file.name} in place of what you have written?`;
      if (!localStorage.getItem(draft) || confirm(question)) editor.write(text, 0);
    }),
  );
});

/** @param {Game} game */
function starter(game) {
  return `variant "Our rule" extends ${game.extends}\n"Say here what it changes."\n\n`;
}

/** @param {File} file @param {number} limit */
async function textOf(file, limit) {
  if (file.size <= limit) return await file.text();
  throw new Refusal(`${file.name} is too long: the limit is ${counted(limit, "character")}.`);
}

/** @param {Verdict} verdict @param {Editor} editor */
function showVerdict(verdict, editor) {
  if (!verdict.ok) return editor.mark(verdict.problems, "bad");
  const { warnings } = verdict;
  const details = warnings.map((each) => problemView(each, (spot) => editor.select(spot)));
  byId("verdict").replaceChildren(
    warnings.length
      ? notice(
          "warning",
          `The rule compiles, with ${counted(warnings.length, "warning")}.`,
          ...details,
        )
      : notice("good", "The rule compiles."),
  );
  return editor.mark(warnings, "warning");
}

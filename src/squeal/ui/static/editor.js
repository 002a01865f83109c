// The SQL editor. The server completes names and finds mistakes, so both follow the language and the user's tables.

import { perform, records } from "./api.js";
import * as cm from "./vendor/codemirror.js";

const KINDS = { table: "class", function: "function", keyword: "keyword", variable: "variable", procedure: "method" };
const OWN_WORDS = "mselect deffunc defproc endproc endif let print fetch describe help";

const dialect = cm.SQLDialect.define({
  ...cm.SQLite.spec,
  keywords: `${cm.SQLite.spec.keywords} ${OWN_WORDS}`,
  slashComments: true,
});

const colours = cm.HighlightStyle.define([
  { tag: cm.tags.keyword, class: "keyword" },
  { tag: [cm.tags.string, cm.tags.number, cm.tags.null, cm.tags.bool], class: "literal" },
  { tag: cm.tags.comment, class: "faint" },
]);

/** `run` is called on Ctrl-Enter, and `changed` after each edit. */
export function sqlEditor(text, { run, changed }) {
  const editor = new cm.EditorView({
    doc: text,
    extensions: [
      cm.keymap.of([
        { key: "Mod-Enter", run: (view) => (closeCompletion(view), run(), true) },
        { key: "Tab", run: cm.acceptCompletion },
        ...cm.defaultKeymap,
        ...cm.historyKeymap,
        ...cm.lintKeymap,
      ]),
      cm.history(),
      cm.lineNumbers(),
      cm.bracketMatching(),
      cm.EditorView.lineWrapping,
      dialect,
      cm.syntaxHighlighting(colours),
      cm.autocompletion({ override: [complete], icons: false }),
      cm.linter(mistakes, { delay: 500 }),
      cm.EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      cm.EditorView.updateListener.of((update) => update.docChanged && changed()),
    ],
  });

  return {
    element: editor.dom,
    text: () => editor.state.doc.toString(),
    setText: (insert) => editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert } }),
    focus: () => editor.focus(),
    insert(name) {
      editor.dispatch(editor.state.replaceSelection(name));
      editor.focus();
    },
    /** Underlines the place of an error that only running the text has shown. */
    mark: (error) => editor.dispatch(cm.setDiagnostics(editor.state, diagnostics(editor.state.doc, error))),
  };
}

const closeCompletion = (view) => view.dispatch({ selection: view.state.selection });

async function complete(context) {
  const word = context.matchBefore(/\w*/);
  const isInText = /String|Comment/.test(cm.syntaxTree(context.state).resolveInner(context.pos, -1).name);
  if (isInText || /^\d/.test(word.text) || !(word.text || context.explicit || context.matchBefore(/\w\./))) return null;
  const args = { sql: context.state.doc.toString(), cursor: [...context.state.sliceDoc(0, word.from)].length };
  const task = await perform("views/complete", args).catch(() => null);
  const option = ({ text, kind }) => ({
    label: text,
    detail: kind,
    type: KINDS[kind],
    boost: kind.startsWith("column") ? 2 : 0,
  });
  return task && { from: word.from, options: records(task, "suggestions").map(option), validFor: /^\w*$/ };
}

async function mistakes({ state }) {
  try {
    await perform("views/check_program", { sql: state.doc.toString() });
    return [];
  } catch (error) {
    return diagnostics(state.doc, error);
  }
}

function diagnostics(doc, { line, column, message }) {
  if (!line || line > doc.lines) return [];
  const { from: start, text } = doc.line(line);
  const before = [...text].slice(0, column - 1).join("").length; // the server counts code points
  const [word] = text.slice(before).match(/^(?:(?:[\p{L}\p{N}_#]+|"[^"]*")\.?)+|^'[^']*'?|^\S?/u);
  const from = word ? start + before : Math.max(0, start + before - 1);
  return [
    { from, to: Math.min(doc.length, from + (word.length || 1)), severity: "error", message: message.split("\n")[0] },
  ];
}

// A notice's advice is written for the command line. Where a control of the workbench does the same, it is named instead.

const CONTROLS = [
  ["--render auto runs", "“Run scripts”, at the top, runs"],
  ["--load-more N", "“Load more”, on the Extract screen,"],
  ["(raise load-more)", "(give “Load more” a higher number)"],
  ["--list shows it and", "the page has"],
  ["--list shows them, and --table takes one", "choose one below"],
  ["--max-age 0 checks them again", "“Fetch fresh pages again too” checks them"],
  ["--ask-helpers", "sending words to the search helpers"],
  [/`?squeal crawl`? or `?squeal import`? pages/, "crawl pages"],
  [/squeal crawl (?:or squeal import )?(?=adds|gets)/, "a crawl, on the Sites screen, "],
  [
    /import some with: squeal bookmarks import|`squeal bookmarks import` reads some/,
    "import a file under “Collection”",
  ],
];

export const forScreen = (text) => CONTROLS.reduce((said, [advice, control]) => said.replace(advice, control), text);

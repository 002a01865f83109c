import { route } from "../address.js";
import { download, token } from "../api.js";
import { button, card, chosenTab, h, hint, tabs } from "../dom.js";
import { copy } from "../text.js";
import collection from "./bookmarks/collection.js";
import recommendations from "./bookmarks/recommendations.js";
import review from "./bookmarks/review.js";

const VIEWS = {
  collection: { title: "Collection", build: collection },
  check: { title: "Check and repair", build: review },
  recommendations: {
    title: "Recommendations",
    build: (owner, given, about) => [recommendations(owner), extension(about)],
  },
};

export default function bookmarks(given, about) {
  const current = chosenTab(VIEWS, given.view);
  return [
    tabs("Bookmarks", VIEWS, current, (name) => route("bookmarks", { view: name, owner: given.owner })),
    VIEWS[current].build(given.owner || "me", given, about),
  ];
}

function extension(about) {
  const address = () => copy(`${location.origin}/?token=${token()}`);
  return card(
    "In your browser",
    hint("The extension keeps a “Recommended by Squeal” folder among your own bookmarks."),
    hint("In Chromium, load this folder unpacked: ", h("code", {}, about.extension)),
    hint("In Firefox, load the zip as a temporary add-on. Then paste the address into its options."),
    h(
      "div",
      { class: "row small" },
      button("Download zip", () => download("extension.zip")),
      button("Copy address", address),
    ),
  );
}

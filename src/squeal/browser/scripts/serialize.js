// Writes the page as HTML, the way it is shown: open shadow roots stand in for their hosts' children.

function shownChildren(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : node.childNodes;
}

// Copies into a document without a window, where no custom element is upgraded and nothing loads.
function copyChildren(node, parent, inert) {
  for (const child of shownChildren(node)) {
    const isInShadow = child.getRootNode() !== document;
    // A shadow root's styles would apply to the whole of the flattened page.
    if (child.localName === "noscript" || (isInShadow && child.localName === "style")) continue;
    if (isInShadow && child instanceof HTMLSlotElement) {
      copyChildren(child, parent, inert);
    } else {
      const isTemplate = child instanceof HTMLTemplateElement;
      const copy = parent.appendChild(inert.importNode(child, isTemplate));
      if (!isTemplate) copyChildren(child, copy, inert);
    }
  }
}

// The page is stored under `url`. If a script has moved it, its relative links need the base that they have now.
function keepBase(root, url, inert) {
  const withoutFragment = (address) => address.split("#")[0];
  if (withoutFragment(location.href) === withoutFragment(new URL(url).href)) return;
  const base = root.querySelector("base[href]") ?? inert.createElement("base");
  base.setAttribute("href", withoutFragment(document.baseURI));
  (root.querySelector("head") ?? root).prepend(base);
}

function serialize(url, maxLength) {
  if (!document.documentElement) return "";
  const inert = document.implementation.createHTMLDocument("");
  const root = inert.importNode(document.documentElement, false);
  copyChildren(document.documentElement, root, inert);
  keepBase(root, url, inert);
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return (doctype + root.outerHTML).slice(0, maxLength).toWellFormed();
}

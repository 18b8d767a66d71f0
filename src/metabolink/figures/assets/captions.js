// Additions to Neo4j Browser 5.24's page: a caption under a picture, whole names in it, and
// a ring for the paths of `browse --why`.
"use strict";
{
  const LOGIN_COMMAND = /^:(style .*\/browser\/style\.grass|config autoComplete: false)$/;
  const OPENING_COMMENTS = /^\/\/ (.*?) MATCH /;
  const LAYOUT_MILLISECONDS = 600;
  const RING_SPACING = 195;  // pixels between centres: two radii and an arrow's text
  const fitted = new WeakSet();

  function amend(frame) {
    const command = frame.querySelector("[data-testid=frameCommand][title]")?.textContent;
    const picture = frame.querySelector("svg:has(g.node)");
    if (command !== undefined) {  // it is absent while the user edits it
      frame.toggleAttribute("data-login", LOGIN_COMMAND.test(command));
      const lines = command.match(OPENING_COMMENTS)?.[1].split(" // ") ?? [];
      frame.dataset.caption = lines.join(" ");
    }
    frame.querySelectorAll("g.node").forEach(showWholeName);
    if (picture && !fitted.has(picture)) {
      fitted.add(picture);
      if (frame.dataset.caption && command?.includes(" UNION ")) placeOnRing(picture);
      setTimeout(() => fitIfTooLarge(frame, picture), LAYOUT_MILLISECONDS);
    }
  }

  // Browser drops words from a long name, and what is left may be another compound's name.
  function showWholeName(node) {
    const { caption, propertyMap: { name = "" }, radius } = node.__data__;
    const shown = caption.map((line) => line.text.trim()).join(" ");
    const isCut = shown.includes("…") || (shown !== name && name.startsWith(shown) && shown.length > radius);
    node.classList.toggle("whole-name", isCut);
    if (!isCut || node.querySelector("foreignObject")) return;
    const box = document.createElementNS(node.namespaceURI, "foreignObject");
    const side = 1.7 * radius;
    const place = { x: -side / 2, y: -side / 2, width: side, height: side };
    Object.entries(place).forEach(([key, value]) => box.setAttribute(key, value));
    const text = box.appendChild(document.createElement("div"));
    text.textContent = name;
    text.style.color = node.querySelector("text.caption").getAttribute("fill");
    text.style.fontSize = `${Math.min(10, side / Math.sqrt(name.length))}px`;
    node.append(box);
  }

  // Browser's own layout tangles paths that meet again. On a ring no arrow passes behind a node,
  // and going round it depth first leads out by one reason and back by the other.
  function placeOnRing(picture) {
    const data = (selector) => [...picture.querySelectorAll(selector)].map((one) => one.__data__);
    const [start, end, ...others] = data("g.node");
    const pairs = data("g.relationship").map((arrow) => [arrow.source, arrow.target]);
    const joined = (a, b) => pairs.some((pair) => pair.includes(a) && pair.includes(b));
    const ring = new Set();
    function visit(node) {
      if (!node || ring.has(node)) return;
      ring.add(node);
      [...others, end].filter((next) => joined(node, next)).forEach(visit);
    }
    [start, end, ...others].forEach(visit);
    const step = (2 * Math.PI) / Math.max(2, ring.size);
    const radius = RING_SPACING / 2 / Math.sin(step / 2);
    [...ring].forEach((node, place) => {
      node.x = node.fx = -radius * Math.cos(place * step);
      node.y = node.fy = -radius * Math.sin(place * step);
    });
  }

  function fitIfTooLarge(frame, picture) {
    const room = picture.getBoundingClientRect();
    const nodes = picture.querySelector("g.nodes").getBoundingClientRect();
    if (nodes.top < room.top || nodes.bottom > room.bottom || nodes.left < room.left || nodes.right > room.right) {
      frame.querySelector("[aria-label=zoom-to-fit]")?.click();
    }
  }

  new MutationObserver(() => document.querySelectorAll("[data-testid=frame]").forEach(amend))
    .observe(document.body, { childList: true, subtree: true });
}

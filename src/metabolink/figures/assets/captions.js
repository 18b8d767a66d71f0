// Additions to Neo4j Browser 5.24's page: a caption under a picture, and whole names in it.
"use strict";
{
  const LOGIN_COMMAND = /^:(style .*\/browser\/style\.grass|config autoComplete: false)$/;
  const OPENING_COMMENTS = /^\/\/ (.*?) MATCH /;
  const LAYOUT_MILLISECONDS = 600;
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

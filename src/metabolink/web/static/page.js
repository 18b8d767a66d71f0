// Suggestions while typing, dropping a file, and help with the forms that follow it.
// Every page also works without this script.

const ROOT = document.body.dataset.root;
const PAUSE_MS = 60;
const SHOWN = 8;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function fillIn(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

// data-suggest is "open", to go to what is chosen, or the kind whose name is to be filled in.
function suggestFor(input, number) {
  const wanted = input.dataset.suggest;
  const list = Object.assign(element("ul", "suggestions"), { id: `suggestions-${number}` });
  let rows = [], active = -1, timer, request;

  function show(found) {
    rows = found;
    list.replaceChildren(...rows.map(option));
    list.hidden = !rows.length;
    input.ariaExpanded = String(!list.hidden);
    mark(-1);
  }

  function option(row, place) {
    const item = Object.assign(element("li", ""), { id: `${list.id}-${place}`, role: "option" });
    const name = element("span", "name", row.name);
    if (row.matched) name.append(element("small", "", row.matched));
    item.append(name, element("span", `kind ${row.kind}`, row.kind));
    item.addEventListener("click", () => choose(row));
    return item;
  }

  function mark(place) {
    active = place;
    [...list.children].forEach((item, n) => (item.ariaSelected = String(n === place)));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function choose(row) {
    close();
    if (wanted === "open") location.href = `${ROOT}/${row.kind}/${encodeURIComponent(row.id)}`;
    else fillIn(input, row.name);
  }

  function close() {
    clearTimeout(timer);
    request?.abort();
    show([]);
  }

  async function ask() {
    request?.abort();
    request = new AbortController();
    const query = new URLSearchParams({ q: input.value, top: SHOWN });
    if (wanted !== "open") query.set("kind", wanted);
    try {
      const answer = await fetch(`${ROOT}/api/search?${query}`, { signal: request.signal });
      show(answer.ok ? (await answer.json()).rows : []);
    } catch {
      // A newer request took over, or the server has stopped, which Enter will show.
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    mark(-1);
    timer = setTimeout(ask, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    if (!rows.length) return;
    if (event.key === "ArrowDown") mark((active + 1) % rows.length);
    else if (event.key === "ArrowUp") mark((active < 1 ? rows.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) choose(rows[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus

  Object.assign(list, { role: "listbox", ariaLabel: "Suggestions", tabIndex: -1 });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  show([]);
}

function takeDrops(form) {
  const zone = form.querySelector(".drop");
  const input = zone.querySelector("input");
  const limit = Number(form.dataset.limit);

  function send() {
    if (!input.files.length) return;
    const isTooLarge = input.files[0].size > limit * 1e6;
    input.setCustomValidity(isTooLarge ? `The page takes up to ${limit} MB.` : "");
    if (!form.querySelector("details[open]")) form.requestSubmit(); // a second file may follow
  }

  input.addEventListener("change", send);
  // On the whole page, since a near miss would make the browser open the file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length || event.target.matches("details input")) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    send();
  });
}

// A click that leaves the page waits for the saving, so that the next page shows its effect.
function saveChanges(form) {
  let saved = Promise.resolve(), unsaved = 0;
  form.addEventListener("change", () => {
    const options = { method: "POST", body: new FormData(form), redirect: "manual" };
    unsaved += 1;
    saved = saved.then(() => fetch(form.action, options)).catch(() => {}).then(() => (unsaved -= 1));
  });
  document.addEventListener("click", (event) => {
    const control = event.target.closest("a[href], button");
    if (!control || event.ctrlKey || event.metaKey) return;
    if (control.matches("[data-save] small a")) { // a name that was suggested for this row
      event.preventDefault();
      fillIn(control.closest("tr").querySelector("[name=name]"), control.textContent);
    } else if (unsaved) {
      event.preventDefault();
      saved.then(() => control.click());
    }
  });
}

// Choosing a group also chooses the column that has it.
function chooseColumn(select) {
  select.addEventListener("change", () => {
    const column = select.selectedOptions[0].closest("optgroup");
    if (column) select.form.elements.groups.value = column.label;
  });
}

document.querySelectorAll("[data-group]").forEach(chooseColumn);
document.querySelectorAll("form[data-save]").forEach(saveChanges);
document.querySelectorAll("[data-suggest]").forEach(suggestFor);
document.querySelectorAll("form[data-limit]").forEach(takeDrops);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.querySelector(".search input").focus();
  }
});

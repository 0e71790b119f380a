// Works the page. The filters live in the address, so that a link or a reload keeps them.
const PAGE = 50;

for (const opener of document.querySelectorAll(".opener")) {
  opener.addEventListener("click", () => {
    const details = opener.closest("tr").nextElementSibling;
    details.hidden = !details.hidden;
    opener.setAttribute("aria-expanded", !details.hidden);
  });
}
if (data) startList(data.cases ? variantGrid : trialList);

function startList(list) {
  const controls = [...document.querySelectorAll(".filters [name]")];
  let matching, drawn, linked;

  function drawUpTo(end) {
    for (const item of matching.slice(drawn, end)) {
      const element = list.draw(item, item === linked);
      element.classList.toggle("linked", item === linked);
      byId("list").append(element);
    }
    drawn = Math.min(end, matching.length);
    byId("show-more").hidden = drawn === matching.length;
    byId("showing").textContent = words.showing
      .replace("{shown}", drawn.toLocaleString("en"))
      .replace("{total}", matching.length.toLocaleString("en"));
  }

  // No control shows the case that a link names, so a sentence does.
  function explainLink(filters, exists) {
    const about = byId("about-link");
    about.hidden = !filters.has("case");
    about.className = exists ? "muted" : "warn";
    const only = words.only_case.replace("{case}", () => filters.get("case"));
    about.textContent = exists ? only : words.no_such_trial;
  }

  function apply(filters) {
    const text = filters.get("text")?.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    wanted = text ? new RegExp(`(${text})`, "i") : null;
    matching = list.select(filters);
    const found = filters.has("case") ? matching.findIndex((it) => list.isLinked(it, filters)) : -1;
    linked = filters.has("case") ? matching[Math.max(found, 0)] : null;
    explainLink(filters, found >= 0 || (linked && !filters.has("trial")));
    byId("show-all").hidden = ![...filters.values()].some(Boolean);
    for (const old of byId("list").querySelectorAll(":scope > :not(thead)")) old.remove();
    drawn = 0;
    drawUpTo(Math.max(PAGE, found + 1));
  }

  function followAddress() {
    const filters = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) control.value = filters.get(control.name) ?? "";
    apply(filters);
    if (!location.hash) return;
    const isFirst = !linked || linked === matching[0];
    (isFirst ? byId("trials") : document.querySelector(".linked")).scrollIntoView();
  }

  function followControls() {
    const chosen = controls.filter((control) => control.value);
    const filters = new URLSearchParams(chosen.map(({ name, value }) => [name, value]));
    apply(filters);
    history.replaceState(null, "", `#${String(filters) || "trials"}`);
  }

  for (const control of controls) control.addEventListener("input", followControls);
  byId("show-more").addEventListener("click", () => drawUpTo(drawn + PAGE));
  addEventListener("hashchange", followAddress);
  // A link to the present address changes nothing, so the browser would not follow it.
  addEventListener("click", ({ target }) => {
    if (target.closest("a")?.hash === location.hash) followAddress();
  });
  followAddress();
}

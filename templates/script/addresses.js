// Addresses that name no view as they stand

function decoded(text) {
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return text;
  }
}

// parseFragment splits "program/net/filter.o:ingress". A name may have colons too, so this is only for searching.
function parseFragment(fragment) {
  const [, kind, object, name] = decoded(fragment).match(/^(?:(program|function)\/)?(?:(.*):)?(.*)$/s);
  return { fragment, kind, object, name };
}

// editDistance is what it takes to make a of b. Leaving a character of b out costs as much as the caller says.
function editDistance(a, b, omission = 1) {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j * omission);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(next[j] + omission, row[j + 1] + 1, row[j] + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row[b.length];
}

// objectDistance prefers a name that lacks a suffix to one that has another: "debug.o" is what "debug_v4.o" means,
// and "debug_v6.o" is not.
const objectDistance = (object = "", wanted = "") => editDistance(object.slice(-200), wanted.slice(-200), 0.25);

// nearViews returns at most one view of each name, but several of the very name.
function nearViews(wanted, views) {
  const sought = wanted.name.toLowerCase().slice(0, 200), seen = new Set(), near = [];
  for (const view of views.filter(({ kind }) => kind === (wanted.kind ?? "program"))) {
    if (seen.has(view.name) && view.name !== wanted.name) continue;
    seen.add(view.name);
    const name = view.name.toLowerCase().slice(0, 200), distance = editDistance(name, sought);
    const apart = wanted.object ? objectDistance(view.object, wanted.object) : 0;
    if (distance <= 1 + sought.length / 3 || name.includes(sought)) near.push({ ...view, distance, apart });
  }
  return near.sort((a, b) => a.distance - b.distance || a.apart - b.apart);
}

// nearObjects is for an address that names an object alone.
function nearObjects({ name }, views) {
  const objects = [...new Set(views.map(view => view.object))].filter(Boolean);
  return objects.map(object => ({ name: object, fragment: encodeURI(object), distance: objectDistance(object, name) }))
    .filter(({ distance }) => distance <= name.length / 4).sort((a, b) => a.distance - b.distance);
}

function absentView(wanted, views) {
  const label = ({ name, object }) => object ? `${name} in ${object}` : name;
  const item = view => element("li", {}, element("a", { href: `#${view.fragment}` }, element("code", {}, label(view))));
  const near = [...nearViews(wanted, views), ...nearObjects(wanted, views)].slice(0, 8).map(item);
  const notice = element("div", { className: "notice doubt" },
    element("code", {}, label(wanted)), " is not in this report.");
  if (near.length > 0) notice.append(" These are:", element("ul", {}, ...near));
  return element("section", { className: "view", id: "absent" },
    element("h1", {}, "Not in this report"), notice,
    element("p", {}, element("a", { href: "#overview" }, "Back to the overview")));
}

// addressedView returns nothing where it has corrected the address, which brings another change of view.
function addressedView(overview) {
  document.getElementById("absent")?.remove();
  const fragment = location.hash.slice(1);
  const target = fragment ? document.getElementById(fragment) : overview;
  if (target?.closest(".view")) return target.closest(".view");

  // An address may spell a name otherwise, leave out its kind, or have the other kind.
  const idsOf = selector => all(document, selector).map(view => view.id);
  const known = new Map(idsOf("main > .view, .view > i, .layout").map(id => [decoded(id), id]));
  const bare = decoded(fragment).replace(/^(program|function)\//, "");
  const meant = [decoded(fragment), `program/${bare}`, `function/${bare}`].map(name => known.get(name)).find(Boolean);
  if (meant) return void location.replace(`#${meant}`);

  const views = idsOf("main > .view, #left-out > i").map(parseFragment);
  if (views.some(view => view.object === bare)) {
    searchFor(bare);
    return void location.replace("#overview");
  }
  const absent = absentView(parseFragment(fragment), views);
  overview.before(absent);
  return absent;
}

function titleOf(view) {
  if (view.id === "overview") return "";
  const parts = ["h1 code, h1:not(:has(code))", ".eyebrow", ".object"].map(part => view.querySelector(part));
  return parts.map(part => part ? `${part.textContent} · ` : "").join("");
}

// Going back gives the focus to the link that was followed.

function noteDeparture({ target }) {
  const link = target.closest("a[href]"), view = link?.closest(".view");
  if (!view) return;
  const href = link.getAttribute("href");
  remember({ left: { href, nth: linksTo(view, href).indexOf(link) } });
}

const linksTo = (view, href) => all(view, `a[href="${CSS.escape(href)}"]`);

function restoreFocus(view) {
  const { href, nth } = history.state?.left ?? {};
  const link = href && linksTo(view, href)[nth];
  if (!link) return;
  const folded = link.closest(".listing tr + tr")?.parentNode.querySelector("details");
  if (folded) folded.open = true;
  link.focus();
}

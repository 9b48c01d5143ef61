// Keeps a page current, and searches as you type. Every page also works without it.
"use strict";

const REFRESH_MS = 30_000;
const TYPING_MS = 200;
const refreshing = document.querySelector("#refresh input");
let latestRequest = 0;

/** Replace the page's live parts with those of the page at its present address. */
async function update() {
  const request = ++latestRequest;
  const fresh = await fetchPage().catch(() => null);
  if (request !== latestRequest) return;
  const parts = [...document.querySelectorAll("[data-live]")];
  const isSamePage = fresh && parts.every((part) => fresh.getElementById(part.id));
  if (!isSamePage && fresh?.querySelector("[data-live]")) return location.reload();
  document.getElementById("offline").hidden = Boolean(isSamePage);
  if (isSamePage) parts.forEach((part) => replace(part, fresh.getElementById(part.id)));
}

async function fetchPage() {
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, {
    headers: { Accept: "text/html" },
    signal: AbortSignal.timeout(REFRESH_MS - 1000),
  });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** What is unfolded stays so, and the keyboard keeps its place. A box being filled in is left. */
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  if (focused?.matches("input, select")) return;
  for (const details of part.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  if (part.innerHTML === fresh.innerHTML) return;
  const likeFocused = () =>
    [...part.querySelectorAll(focused.tagName)].filter((each) => each.outerHTML === focused.outerHTML);
  const place = focused && likeFocused().indexOf(focused);
  part.replaceChildren(...fresh.childNodes);
  if (focused) likeFocused()[place]?.focus({ preventScroll: true });
}

function searchAsYouType(form) {
  let waiting;
  form.addEventListener("input", () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      if (!form.checkValidity()) return;
      // Today is left out of the address, so that the page moves on at midnight.
      const today = form.elements.date.dataset.today;
      const given = [...new FormData(form)].filter(
        ([name, value]) => value && !(name === "date" && value === today),
      );
      history.replaceState(null, "", `?${new URLSearchParams(given)}`);
      update();
    }, TYPING_MS);
  });
}

function refresh() {
  if (refreshing.checked && !document.hidden) update();
}

document.getElementById("refresh").hidden = false;
document.querySelectorAll("form[data-as-you-type]").forEach(searchAsYouType);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);

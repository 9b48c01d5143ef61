// Keeps a page current, and searches as you type. Every page also works without it.
"use strict";

const TIMEOUT_MS = 29_000;
const REFRESH_MS = 1000 * (document.querySelector("[data-every]")?.dataset.every ?? 30);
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
  if (fresh && !isSamePage) return location.reload();
  document.getElementById("offline").hidden = Boolean(fresh);
  if (fresh) parts.forEach((part) => replace(part, fresh.getElementById(part.id)));
}

/** The page as it is now, or null if Roomcast fails. After a sign-in has ended, it is empty. */
async function fetchPage() {
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, {
    headers: { Accept: "text/html" },
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  return response.status >= 500 && !fresh.querySelector("[data-live]") ? null : fresh;
}

/** What is unfolded stays so, and the keyboard keeps its place. */
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  for (const details of part.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  if (part.innerHTML === fresh.innerHTML) return;
  const alike = (root) =>
    [...root.querySelectorAll(focused.tagName)].filter((each) => each.outerHTML === focused.outerHTML);
  const twin = focused && alike(fresh)[alike(part).indexOf(focused)];
  if (twin?.matches("input, select")) return replaceAround(focused, twin, part);
  part.replaceChildren(...fresh.childNodes);
  twin?.focus({ preventScroll: true });
}

/** A box that is being filled in stays as it is, while all around it is renewed. */
function replaceAround(kept, twin, part) {
  for (; kept !== part; kept = kept.parentNode, twin = twin.parentNode) {
    const fresh = [...twin.parentNode.childNodes];
    [...kept.parentNode.childNodes].filter((each) => each !== kept).forEach((each) => each.remove());
    kept.before(...fresh.slice(0, fresh.indexOf(twin)));
    kept.after(...fresh.slice(fresh.indexOf(twin) + 1));
  }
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

// A form works without this. With it, nothing that was typed or attached is lost to a mistake, and progress shows without a reload.
import { addSearch } from "./picker";
import { fetchPage } from "./request";
import { useBrowsersZone } from "./zone";

const MOST_PAUSE_MS = 10_000;
const form = document.querySelector<HTMLFormElement>("#form");
const field = (name: string) => form?.elements.namedItem(name) as HTMLInputElement | null;

/** Empty text clears it. */
function tell(text: string) {
  const summary = document.querySelector<HTMLElement>("#mistakes");
  summary?.replaceChildren(text);
  if (text) summary?.focus();
}

function showMistakes(page: Document) {
  for (const shown of document.querySelectorAll(".mistake")) {
    shown.textContent = page.getElementById(shown.id)?.textContent ?? "";
    const control = document.getElementById(shown.id.replace(/-mistake$/, ""));
    if (control && !(control instanceof HTMLFieldSetElement)) control.ariaInvalid = shown.textContent ? "true" : null;
  }
  const summary = document.querySelector<HTMLElement>("#mistakes");
  summary?.replaceChildren(...(page.querySelector("#mistakes")?.childNodes ?? []));
  if (summary?.hasChildNodes()) summary.focus();
}

function showOutcome(next: HTMLElement) {
  const shown = document.querySelector<HTMLElement>("#outcome");
  if (shown && shown.dataset.state === next.dataset.state) {
    // The values are in a live region, and the focus stays where it is.
    const [before, now] = [shown, next].map((outcome) => outcome.querySelector(".values"));
    if (before && now && before.innerHTML !== now.innerHTML) before.replaceChildren(...now.childNodes);
    return;
  }
  if (shown) shown.replaceWith(next);
  else document.querySelector("h1")?.after(next);
  const hasFailed = next.dataset.state === "failed";
  if (form) {
    form.hidden = !hasFailed;
    history.replaceState(null, "", hasFailed ? form.action : next.dataset.address);
  }
  const submission = field("form.submission");
  if (submission && hasFailed) {
    // The form is back as it was filled in, and sending it again is a new submission.
    submission.value = crypto.getRandomValues(new BigUint64Array(4)).join("-");
    next.querySelector(".again")?.remove();
  }
  // Which is also how a screen reader hears of it.
  next.querySelector("h2")?.focus();
}

async function follow() {
  for (let pause = 500; ; pause = Math.min(pause * 1.2, MOST_PAUSE_MS)) {
    const { state, address = "" } = document.querySelector<HTMLElement>("#outcome")?.dataset ?? {};
    if (state !== "working" && state !== "waiting") return;
    await new Promise((resume) => setTimeout(resume, pause));
    const answer = await fetchPage(address, field("form.token")?.value);
    const next = answer?.page.querySelector<HTMLElement>("#outcome");
    if (next) showOutcome(next);
    // A server that is busy or restarting will be back, and the run goes on meanwhile.
    else if (answer && answer.status < 500 && answer.status !== 429) return location.assign(address);
  }
}

/** Says why not, if the files are more than the server takes. */
function tooLarge(sent: FormData) {
  const { mostMb = "", tooLarge = "" } = document.querySelector<HTMLElement>("[type=file]")?.dataset ?? {};
  const [ofOne = 0, ofAll = 0] = mostMb.split(" ").map((megabytes) => Number(megabytes) * 2 ** 20);
  const sizes = [...sent.values()].flatMap((value) => (value instanceof File ? value.size : []));
  return sizes.some((size) => size > ofOne) || sizes.reduce((sum, size) => sum + size, 0) > ofAll ? tooLarge : "";
}

async function send(form: HTMLFormElement) {
  const refusal = tooLarge(new FormData(form));
  if (refusal) return tell(refusal);
  const post = () => fetchPage(form.action, field("form.token")?.value, new FormData(form));
  let answer = await post();
  const token = field("form.token");
  if (answer?.status === 401 && token) {
    // They may have signed in again since the page was loaded.
    const fresh = (await fetchPage(form.action))?.page.querySelector<HTMLInputElement>("[name='form.token']");
    if (fresh) {
      token.value = fresh.value;
      answer = await post();
    }
  }
  const outcome = answer?.page.querySelector<HTMLElement>("#outcome");
  if (answer && (outcome || answer.page.querySelector("#form"))) showMistakes(answer.page);
  else tell(answer?.page.querySelector("#refusal")?.textContent ?? form.dataset.offline ?? "");
  if (outcome) showOutcome(outcome);
}

if (form) {
  // The server's messages stay at their fields, in the form's language.
  form.noValidate = true;
  useBrowsersZone(form);
  for (const picker of form.querySelectorAll<HTMLElement>("[data-search]"))
    addSearch(picker, form.action, () => field("form.token")?.value);
  const button = form.querySelector("button") as HTMLButtonElement;
  const label = button.textContent;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // A browser would send a half-typed date as empty.
    const halfTyped = [...form.querySelectorAll("input")].find((input) => input.validity.badInput);
    if (button.ariaDisabled || halfTyped?.reportValidity() === false) return;
    Object.assign(button, { ariaDisabled: "true", textContent: form.dataset.sending });
    document.querySelector("#outcome")?.remove();
    await send(form);
    Object.assign(button, { ariaDisabled: null, textContent: label });
    await follow();
  });
}
follow();

if (parent !== window) {
  document.documentElement.classList.add("framed");
  new ResizeObserver(() => parent.postMessage({ sluiceFormHeight: document.body.offsetHeight }, "*")).observe(
    document.body,
  );
}

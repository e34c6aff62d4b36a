import { make } from "../dom";
import { fetchPage } from "./request";

const PAUSE_MS = 250;

/** For a picker that has more to offer than it lists. What is chosen stays chosen through a search. */
export function addSearch(picker: HTMLElement, address: string, token: () => string | undefined) {
  const { picker: name = "", search: label, found = "" } = picker.dataset;
  const search = Object.assign(make("input", ""), { type: "search", ariaLabel: label, placeholder: label });
  const status = Object.assign(make("p", "help", found), { role: "status" });
  const options = (of: Element) => of.querySelector(".choices") ?? of;
  options(picker).before(search, status);
  let latest = 0;
  search.addEventListener("keydown", (key) => key.key === "Enter" && key.preventDefault());
  search.addEventListener("input", async () => {
    const turn = ++latest;
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (turn !== latest) return;
    const url = new URL(address);
    url.searchParams.set("form.picker", name);
    url.searchParams.set("form.search", search.value);
    const chosen = () => [...picker.querySelectorAll<HTMLInputElement>(":checked")];
    const next = (await fetchPage(url.href, token()))?.page.querySelector<HTMLElement>("[data-picker]");
    if (turn !== latest || !next) return;
    const kept = chosen().filter(({ value }) => value);
    const rowOf = (option: Element) => option.closest("label") ?? option;
    const fresh = [...next.querySelectorAll<HTMLInputElement>("option, input")].filter(
      ({ value }) => !kept.some((one) => one.value === value),
    );
    const [empty, others] = [fresh.filter(({ value }) => !value), fresh.filter(({ value }) => value)];
    options(picker).replaceChildren(...[...empty, ...kept, ...others].map(rowOf));
    if (picker instanceof HTMLSelectElement) picker.value = kept[0]?.value ?? "";
    status.textContent = next.dataset.found ?? "";
  });
}

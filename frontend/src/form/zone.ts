/** A field for a time has no zone of its own, so the form says which one its times are in. */
export function useBrowsersZone(form: HTMLFormElement) {
  const sent = form.elements.namedItem("form.zone") as HTMLInputElement;
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const hint of form.querySelectorAll(".zone")) hint.textContent = hint.textContent.replace(sent.value, own);
  for (const input of form.querySelectorAll<HTMLInputElement>("[data-moment]")) {
    const moment = new Date(input.dataset.moment ?? "");
    input.value = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  }
  sent.value = own;
}

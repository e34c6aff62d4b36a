// For a page that embeds forms: gives each frame the height of its form.
addEventListener("message", ({ source, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find((one) => one.contentWindow === source);
  if (frame && typeof data?.sluiceFormHeight === "number") frame.style.height = `${data.sluiceFormHeight}px`;
});

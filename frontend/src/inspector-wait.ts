interface Client {
  isActive?: () => boolean;
}

/** What the server answers by showing something else in the inspector, besides the canvas's gestures. */
const SELECTS = ".palette .pick, .tabs .tab, .draft-state [data-repeats]";

const isWaitingForServer = () =>
  Object.values(
    (window as { Vaadin?: { Flow?: { clients?: Record<string, Client> } } }).Vaadin?.Flow?.clients ?? {},
  ).some((client) => client.isActive?.());

/**
 * The canvas selects at once, but the inspector's fields are the server's. Until it has answered, they are still those
 * of what was selected before, so they are marked busy, which hides them.
 */
export function hideInspectorWhileSelecting() {
  let timer: number | undefined;
  const hide = ({ target }: Event) => {
    const inspector = target instanceof Element && target.closest(".designer")?.querySelector(".inspector");
    if (!inspector) return;
    inspector.ariaBusy = "true";
    const showWhenAnswered = () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        if (isWaitingForServer()) showWhenAnswered();
        else inspector.ariaBusy = null;
      }, 10);
    };
    showWhenAnswered();
  };

  document.addEventListener(
    "gesture",
    (event) => (event as CustomEvent).detail.kind !== "inspect" && hide(event),
    true,
  );
  document.addEventListener(
    "click",
    (event) => event.target instanceof Element && event.target.closest(SELECTS) && hide(event),
  );
}

/** Within this time, a second Enter is a bounce of the first, as it is for a double click. */
const SECOND_ENTER_MS = 500;

const ACTS = "button:not([data-repeats]), a[download], vaadin-button, vaadin-context-menu-item";
const SUBMITS = "vaadin-dialog input, vaadin-login-form input";

/**
 * Drops the second half of a double click and of a double Enter, also where it lands on another button, such as that
 * of a dialog which the first half has opened. PressButton.java drops the presses that are slower than that.
 */
export function dropSecondPresses() {
  let enteredAt = Number.NEGATIVE_INFINITY;
  const forgetEnter = () => {
    enteredAt = Number.NEGATIVE_INFINITY;
  };
  const dropIfOn = (event: Event, selector: string) => {
    if (!(event.target instanceof Element && event.target.closest(selector))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  window.addEventListener("click", (event) => event.detail > 1 && dropIfOn(event, ACTS), true);
  window.addEventListener("pointerdown", forgetEnter, true);
  window.addEventListener("input", forgetEnter, true);
  window.addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Enter") return forgetEnter();
      if (event.repeat || event.timeStamp - enteredAt < SECOND_ENTER_MS) dropIfOn(event, `${ACTS}, ${SUBMITS}`);
      enteredAt = event.timeStamp;
    },
    true,
  );
}

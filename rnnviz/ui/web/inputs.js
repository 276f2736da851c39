// What each kind of control needs, to show a value and to tell what was done to it.

/** @param {Event} event */
export function controlOf(event) {
  return /** @type {Control} */ (event.target);
}

/** @param {Control} control @param {string} value of the key that it is bound to */
export function showValue(control, value) {
  if (control.localName === "span") {
    if (control.textContent !== value) control.textContent = value;
    return;
  }
  if (control.type === "checkbox") {
    control.checked = value === "1";
    return;
  }
  if (control.type === "number") {
    showNumber(control, value);
    return;
  }
  if (control.given.stops) {
    showStop(control, control.given.stops, Number(value));
    return;
  }
  const hasCaret =
    control === document.activeElement && control.matches("textarea, input:not([type])");
  // A box of one line would drop a line break, and so join two words.
  const shown = control.type === "text" ? value.replace(/\r\n?|\n/g, " ") : value;
  if (!hasCaret && control.value !== shown) control.value = shown;
}

/**
 * A link may hold a value between two stops. The handle then stands at the next one.
 * @param {Control} slider
 * @param {number[]} stops
 * @param {number} value
 */
function showStop(slider, stops, value) {
  const lower = stops.filter((stop) => stop < value);
  slider.valueAsNumber = stops.includes(value) ? stops.indexOf(value) : lower.length;
  slider.setAttribute("aria-valuetext", String(slider.given["aria-valuetext"] ?? value));
}

/**
 * What was typed stays in the box, right or wrong, until the key takes another value.
 * @param {Control} box
 * @param {string} value
 */
function showNumber(box, value) {
  if (box.shown === value) return;
  box.shown = value;
  box.value = value;
  box.removeAttribute("aria-invalid");
}

/**
 * Pasting, or typing over what is selected.
 * @param {InputEvent} event
 */
export function beginsNewText(event) {
  const replaces = hasSelection(controlOf(event)) && !event.isComposing;
  return replaces || event.inputType === "insertFromPaste";
}

/** @param {Control} box */
export function hasSelection(box) {
  return box.selectionStart !== box.selectionEnd;
}

// Keeps in sight what the visitor has chosen, and what has the focus.

const CLEARANCE = 16; // pixels between the sticky panel and what has the focus

/** @param {HTMLElement} button one of a group that may scroll */
export function scrollToChoice(button) {
  if (button.matches(".chips > :nth-child(n + 9)")) scrollToChip(button);
  if (button.matches(".tabs > :nth-child(n + 7)")) {
    button.parentElement?.scrollTo({ left: button.offsetLeft });
  }
}

/**
 * The chips of a long sentence scroll. This keeps the chosen one near the middle.
 * @param {HTMLElement} chip
 */
function scrollToChip(chip) {
  const chips = chip.parentElement;
  if (!chips) return;
  const margin = (chips.clientHeight - chip.offsetHeight) / 2; // above and below, once centred
  const centred = chip.offsetTop - margin;
  if (Math.abs(centred - chips.scrollTop) > margin) chips.scrollTop = centred;
}

/**
 * A browser takes what lies under a sticky panel to be in sight, and doesn't scroll to it.
 * @param {HTMLElement} focused
 * @param {Element} root
 */
export function uncover(focused, root) {
  if (!focused.matches(":focus-visible")) return;
  for (const panel of root.querySelectorAll(".panel, .faults, .pinned")) {
    if (panel.contains(focused)) continue;
    const isLater = panel.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING;
    const cover = panel.getBoundingClientRect();
    const { top, bottom } = focused.getBoundingClientRect();
    if (isLater ? top >= cover.bottom : bottom <= cover.top) continue;
    focused.style.scrollMarginBlock = `${cover.height + CLEARANCE}px`;
    focused.scrollIntoView({ block: isLater ? "start" : "end", inline: "nearest" });
  }
}

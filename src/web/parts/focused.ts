/** A `ref` that gives its element the focus when it appears. */
export const focused = (element: HTMLElement | null): void => element?.focus();

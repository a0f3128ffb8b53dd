/** Keeps the Enter that confirms an input method's composition from also submitting the form. */
export function ignoreComposingEnter(event: KeyboardEvent) {
  // Safari ends the composition before this event, and marks it only by the key code.
  if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
}

/** Markdown with every character that it has, since that is what gets sent. Headings are only made bold. */
export function Prose({ text, label }: { text: string; label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <article class="prose text" tabIndex={0} aria-label={label}>
      {text.split(/^(#{1,6} .*)$/m).map((part, index) => (index % 2 ? <b key={index}>{part}</b> : part))}
    </article>
  );
}

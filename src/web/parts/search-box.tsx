const LONGEST = 200;

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <input
      type="search"
      maxLength={LONGEST}
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

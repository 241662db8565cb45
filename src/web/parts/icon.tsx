const PATHS = {
  check: 'M3.5 8.5l3 3 6-7',
  cross: 'M4 4l8 8M12 4l-8 8',
  plus: 'M8 3v10M3 8h10',
  dot: 'M8 5a3 3 0 100 6 3 3 0 000-6z',
  play: 'M5.5 4v8l6.5-4z',
  alert: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.5M8 11h.01',
  clock: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3l2 1.5',
  down: 'M4 6l4 4 4-4',
  download: 'M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10',
  upload: 'M8 11V3M4.5 6L8 2.5 11.5 6M3 13.5h10',
  edit: 'M2.5 13.5l.7-3 7.6-7.6 2.3 2.3-7.6 7.6zM9.3 4.4l2.3 2.3',
  undo: 'M5.5 3l-3 3 3 3M2.5 6h7a3.5 3.5 0 010 7H7',
  file: 'M4 2h5l3 3v9H4zM9 2v3h3',
  list: 'M3 4h10M3 8h10M3 12h6',
  send: 'M14 2L7 9M14 2l-4.5 12L7 9 2 6.5z',
  lock: 'M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 015 0v2',
  person: 'M8 2.5a2.75 2.75 0 100 5.5 2.75 2.75 0 000-5.5zM2.8 13.8a5.3 4 0 0110.4 0',
  auto: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5h5M8 8h6M8 10.5h5',
  light:
    'M8 5.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  dark: 'M13.5 9.5a5.8 5.8 0 11-7-7 4.8 4.8 0 007 7z',
  steps: 'M2.5 12.5h3.7V8h3.6V3.5h3.7',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, tone = '' }: { name: IconName; tone?: string }) {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

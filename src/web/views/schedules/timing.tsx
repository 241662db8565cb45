// When a schedule runs: common patterns, the pattern itself, its zone, and the next runs as the daemon works them out.
import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { Failure } from '../../api/client.ts';
import { useHealth } from '../../api/definitions.tsx';
import type { JsonObject, SchedulePreview } from '../../api/types.ts';
import { useLoad } from '../../api/use-load.ts';
import { Field } from '../../forms/fields.tsx';
import type { Mistake } from '../../forms/mistakes.tsx';
import { useSession } from '../../session.ts';
import {
  describe,
  type Kind,
  PATTERNS,
  type Parts,
  patternOf,
  readPattern,
  STEPS,
  USUAL,
  WEEKDAYS,
} from './patterns.ts';

const TYPING_PAUSE = 200;
const upTo = (count: number, first = 0): string[] => Array.from({ length: count }, (_, at) => String(first + at));

function Labelled({ label, children }: { label: string; children(id: string): ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

/** These only read and write the pattern, so the two never disagree. */
function Common({ cron, onChange }: { cron: string; onChange(cron: string): void }) {
  const { words, formats } = useSession();
  const { pattern } = words;
  const [ownFor, setOwnFor] = useState<string>();
  const read = ownFor === cron ? undefined : readPattern(cron);
  const kept = useRef(USUAL);
  const parts = { ...kept.current, ...read?.parts };
  kept.current = parts;
  const set = (change: Partial<Parts>, kind = read?.kind): void =>
    kind && onChange(patternOf(kind, { ...parts, ...change }));
  const has = (part: keyof Parts): boolean => read?.parts[part] !== undefined;
  const select = (
    label: string,
    value: string,
    all: string[],
    name: (one: string) => string,
    pick: (one: string) => void,
  ) => (
    <Labelled key={label} label={label}>
      {(id) => (
        <select id={id} value={value} onChange={({ currentTarget }) => pick(currentTarget.value)}>
          {all.map((one) => (
            <option key={one} value={one}>
              {name(one)}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
  const part = (which: keyof Parts, label: string, all: string[], name: (one: string) => string) =>
    has(which) && select(label, parts[which], all, name, (one) => set({ [which]: one }));
  function pickKind(kind: string): void {
    setOwnFor(kind === 'other' ? cron : undefined);
    if (kind !== 'other') set({}, kind as Kind);
  }
  function pickTime(time: string): void {
    const [hour = '', minute] = time.split(':').map(Number).map(String);
    if (minute) set({ hour, minute });
  }
  const time = [parts.hour, parts.minute].map((number) => number.padStart(2, '0')).join(':');
  const kinds = [...Object.keys(PATTERNS), 'other'];
  return (
    <div class="common-patterns">
      {select(pattern.repeats, read?.kind ?? 'other', kinds, (kind) => pattern.kinds[kind as Kind], pickKind)}
      {part('step', pattern.every, STEPS.map(String), (step) => pattern.minutes(Number(step)))}
      {part('weekday', pattern.weekday, WEEKDAYS, (day) => formats.weekday(WEEKDAYS.indexOf(day)))}
      {part('day', pattern.day, [...upTo(31, 1), 'L'], (day) => (day === 'L' ? pattern.lastDay : day))}
      {has('hour') ? (
        <Labelled key="time" label={pattern.time}>
          {(id) => (
            <input id={id} type="time" value={time} onInput={({ currentTarget }) => pickTime(currentTarget.value)} />
          )}
        </Labelled>
      ) : (
        part('minute', pattern.minute, upTo(60), String)
      )}
    </div>
  );
}

/** A slot as its own zone's clocks show it, and as the reader's do if that differs. */
export function Slot({ at, zone }: { at: string; zone: string }) {
  const { words, formats } = useSession();
  const { own, local } = formats.slotIn(at, zone);
  return (
    <span>
      {own} {local && <small>{words.pattern.yours(local)}</small>}
    </span>
  );
}

function Preview({ cron, timezone }: { cron: string; timezone: string }) {
  const { client, words } = useSession();
  const { data, error } = useLoad(
    JSON.stringify([cron, timezone]),
    async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE));
      return { cron, ...(await client.get<SchedulePreview>('/schedule-preview', { cron, timezone }, signal)) };
    },
    { every: 30_000 },
  );
  const fault = data?.warning ?? (error instanceof Failure ? error.problem?.errors?.[0]?.message : undefined);
  return (
    <section class="quote stack tight preview-runs" aria-label={words.pattern.preview}>
      <div class="stack tight" aria-live="polite">
        {data && <b>{describe(data.cron, words.locale) ?? data.cron}</b>}
        {fault && <p class="warn">{fault}</p>}
      </div>
      {data && <p class="hint">{words.pattern.inZone(data.timezone)}</p>}
      <ul class="slots">
        {data?.upcoming.map((at) => (
          <li key={at}>
            <Slot at={at} zone={data.timezone} />
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Timing(props: { value: JsonObject; onChange(value: JsonObject): void; errors?: Mistake[] }) {
  const { value, onChange, errors } = props;
  const { words, formats } = useSession();
  const daemonsZone = useHealth().data?.timezone;
  const list = useId();
  const [zones] = useState(() => [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]);
  const textOf = (name: string): string => String(value[name] ?? '');
  function set(name: string, text: string): void {
    const { [name]: _before, ...rest } = value;
    onChange(text ? { ...value, [name]: text } : rest);
  }
  const field = (name: string, required: boolean) => ({
    ...{ name, required, value: value[name], shape: { kind: 'text' } as const, onChange() {} },
    where: { path: name, scope: `schedule.${name}`, errors },
  });
  const box = (name: string) => ({
    ...({ autocapitalize: 'off', autocomplete: 'off', spellcheck: false } as const),
    value: textOf(name),
    onInput: (event: { currentTarget: { value: string } }) => set(name, event.currentTarget.value),
  });
  return (
    <div class="columns timing">
      <div class="stack">
        <Common cron={textOf('cron')} onChange={(cron) => set('cron', cron)} />
        <Field {...field('cron', true)}>{(marks) => <input {...marks} {...box('cron')} class="mono" />}</Field>
        <Field {...field('timezone', false)}>
          {(marks) => <input {...marks} {...box('timezone')} list={list} placeholder={daemonsZone} />}
        </Field>
        <datalist id={list}>
          {zones.map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
        {formats.zone !== daemonsZone && (
          <button type="button" class="link own-zone" onClick={() => set('timezone', formats.zone)}>
            {words.pattern.useMine(formats.zone)}
          </button>
        )}
      </div>
      {textOf('cron').trim() && <Preview cron={textOf('cron')} timezone={textOf('timezone')} />}
    </div>
  );
}

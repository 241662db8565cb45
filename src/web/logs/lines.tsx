// Lines in a box that scrolls. Of a long log only those in view are in the page, each of one height.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';
import type { Line } from './use-log.ts';

/** Up to here all lines are in the page, and wrap. */
const FEW = 500;
/** In pixels, as in the style sheet. */
const HEIGHT = 20;
/** Lines are drawn in batches, so that most frames of a scroll change nothing. */
const BATCH = 40;

interface Props {
  lines: Line[];
  label: string;
  /** What a search found. It has one group. */
  found?: RegExp;
  /** A line to bring into view, in place of the end. */
  target?: Line;
  /** The one step that all lines are of, if they are. */
  only?: string;
  onPick?: (line: Line) => void;
}

function Row({ line, found, target, only, onPick }: { line: Line } & Omit<Props, 'lines' | 'label'>) {
  const { words, formats } = useSession();
  const { at, step, attempt, stream, text } = line;
  const time = new Date(at).toTimeString().slice(0, 8);
  return (
    <div class="line" data-stream={stream} aria-current={line === target || undefined}>
      {onPick ? (
        <button type="button" class="at" title={words.logs.inPlace} onClick={() => onPick(line)}>
          {time}
        </button>
      ) : (
        <span class="at" title={formats.exact(at)}>
          {time}
        </span>
      )}
      {step !== only && (
        <span class="of" title={step}>
          {step}
        </span>
      )}
      {attempt > 1 && (
        <span class="attempt" title={words.logs.attempt(attempt)}>
          #{attempt}
        </span>
      )}
      <span class="said">
        {found
          ? text.split(found, 200).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))
          : text}
      </span>
    </div>
  );
}

export function Lines({ lines, label, ...marks }: Props) {
  const { words } = useSession();
  const { target } = marks;
  const box = useRef<HTMLElement>(null);
  const following = useRef(true);
  const [batch, setBatch] = useState(0);
  const [away, setAway] = useState(false);
  const few = lines.length <= FEW;
  const from = few ? 0 : Math.max(0, Math.min(batch * BATCH, lines.length) - 2 * BATCH);
  const shown = few ? lines : lines.slice(from, from + 5 * BATCH + Math.ceil(innerHeight / HEIGHT));
  // Or the box would scroll back sideways as long lines leave it.
  const longest = useMemo(() => lines.reduce((most, { text }) => Math.max(most, text.length), 0), [lines]);

  function scrolled(): void {
    if (!box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    following.current = scrollHeight - scrollTop - clientHeight < HEIGHT;
    setAway(!following.current);
    setBatch(Math.floor(scrollTop / HEIGHT / BATCH));
  }
  function scrollTo(top: number): void {
    box.current?.scrollTo({ top });
    scrolled();
  }
  const toEnd = (): void => scrollTo(box.current?.scrollHeight ?? 0);

  useLayoutEffect(() => {
    if (following.current) toEnd();
  }, [lines]);
  useLayoutEffect(() => {
    if (!target || !box.current) return;
    const row = box.current.querySelector<HTMLElement>('[aria-current]');
    scrollTo((few && row ? row.offsetTop : lines.indexOf(target) * HEIGHT) - box.current.clientHeight / 3);
  }, [target]);

  const size = { height: `${lines.length * HEIGHT}px`, minWidth: `${longest}ch`, paddingTop: `${from * HEIGHT}px` };
  return (
    <div class="log-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={box} class={few ? 'log few' : 'log'} tabIndex={0} aria-label={label} onScroll={scrolled}>
        <div style={few ? undefined : size}>
          {shown.map((line, index) => (
            <Row key={from + index} line={line} {...marks} />
          ))}
        </div>
      </section>
      {away && (
        <button
          type="button"
          class="small to-end"
          onClick={() => {
            box.current?.focus();
            toEnd();
          }}
        >
          <Icon name="down" /> {words.logs.latest}
        </button>
      )}
    </div>
  );
}

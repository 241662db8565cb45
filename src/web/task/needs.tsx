// Why a task is not moving, with the way on beside each reason.
import { useState } from 'preact/hooks';
import type { Block, TaskRow, TaskView } from '../api/types.ts';
import { LogButton } from '../logs/button.tsx';
import { LongText } from '../parts/text.tsx';
import { Since, useNow, When } from '../parts/time.tsx';
import { useSession } from '../session.ts';
import { EffectFacts, Votes } from './block-facts.tsx';
import { Failures } from './failures.tsx';
import { Need } from './need.tsx';
import { Question } from './question.tsx';

interface Props {
  row: TaskRow;
  /** A row has no actions, so in a list they come a moment later. */
  task?: TaskView;
  mostBlocks?: number;
}

const UNSTICKING = ['retry', 'complete', 'skip', 'cancel'];
const WITH_LOG: Block['reason'][] = ['effect-unknown', 'crash-loop', 'no-progress'];
/** As many as the daemon lists. */
const MOST_FAILURES = 100;
const MORE_BLOCKS = 20;

export const hasNeeds = ({ blocked, error, health, phase }: TaskRow): boolean =>
  phase !== 'cancelled' && (blocked.length > 0 || error !== undefined || health === 'stalled');

function Blocked({ id, block, task }: { id: string; block: Block; task?: TaskView }) {
  const { needsYou, reason } = useSession().words;
  const late = Date.parse(block.until) <= useNow();
  const facts = (
    <>
      <span>{needsYou.who(block.who)}</span>
      <span class={late ? 'bad' : undefined}>
        <When at={block.until} phrase={late ? needsYou.wasDue : needsYou.due} />
      </span>
      {WITH_LOG.includes(block.reason) && block.step && <LogButton id={id} step={block.step} />}
    </>
  );
  const offers = task?.actions.filter((offer) => offer.block === block.id);
  return (
    <Need {...{ task, offers, facts }} tone="warn" title={reason[block.reason]} step={block.step}>
      <Question id={id} block={block} />
      <Votes block={block} />
      <EffectFacts id={id} block={block} />
    </Need>
  );
}

export function Needs({ row, task, mostBlocks = 5 }: Props) {
  const { words } = useSession();
  const { trouble } = words;
  const { id, error } = row;
  const [most, setMost] = useState(mostBlocks);
  const offers = task?.actions.filter(({ action, block }) => !block && UNSTICKING.includes(action)) ?? [];
  const { failures = [] } = task ?? {};
  const several = task && failures.length > 0;
  const hanging = task?.running[0] ?? row.next;
  return (
    <>
      {row.blocked.slice(0, most).map((block) => (
        <Blocked key={block.id} {...{ id, task }} block={task?.blocked.find((own) => own.id === block.id) ?? block} />
      ))}
      {row.blocked.length > most && (
        <p class="need">
          <button type="button" class="link" onClick={() => setMost(most + MORE_BLOCKS)}>
            {words.more(row.blocked.length - most)}
          </button>
        </p>
      )}
      {error && !failures.some(({ step }) => step === error.step) && (
        <Need
          {...{ task, offers: several ? [] : offers }}
          tone="bad"
          title={words.status.failed}
          step={error.step}
          facts={<LogButton failed id={id} step={error.step} />}
        >
          <LongText text={error.message} />
        </Need>
      )}
      {several && (
        <Need
          task={task}
          offers={offers.filter(({ body }) => body.step === undefined)}
          first={offers[0]?.action === 'retry' ? trouble.retryAll : undefined}
          tone="bad"
          title={failures.length < MOST_FAILURES ? trouble.failures(failures.length) : trouble.manyFailures}
        >
          <Failures
            {...{ task, failures }}
            partial={failures.length >= MOST_FAILURES}
            actions={['retry', 'complete', 'skip']}
          />
        </Need>
      )}
      {row.health === 'stalled' && (
        <Need
          {...{ task, offers }}
          tone="warn"
          title={words.status.stalled}
          step={hanging}
          facts={hanging && <LogButton id={id} step={hanging} />}
        >
          <p class="text">
            {row.phase === 'paused' ? trouble.hangs : <Since at={row.updatedAt} phrase={words.needsYou.silent} />}{' '}
            {row.progress}
          </p>
        </Need>
      )}
    </>
  );
}

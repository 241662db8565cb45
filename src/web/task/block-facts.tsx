// What a person needs to know to end a block, beyond its sentence.
import type { Block, StepPage } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Bar } from '../parts/status.tsx';
import { Value } from '../parts/text.tsx';
import { When } from '../parts/time.tsx';
import { useSession } from '../session.ts';
import { someOf } from './step-names.ts';

export function Votes({ block: { only, quorum, votes = [], awaited } }: { block: Block }) {
  const { words } = useSession();
  const { trouble } = words;
  if (!only && !quorum) return null;
  const progress = quorum && trouble.votes(votes.length, quorum);
  const yes = votes.map(({ by }) => by);
  return (
    <div class="meta votes">
      {progress && (
        <span class="share">
          <Bar share={votes.length / quorum} tone="good" label={progress} /> <b>{progress}</b>
        </span>
      )}
      {yes.length > 0 && <span class="good">{trouble.votedYes(someOf(yes, words))}</span>}
      {only && <span>{(quorum ? trouble.awaited : trouble.only)(someOf(awaited ?? only, words))}</span>}
    </div>
  );
}

function Effect({ id, block: { step, name, reason, id: key } }: { id: string; block: Block }) {
  const { client, words, formats } = useSession();
  const { trouble } = words;
  const { data } = useLoad(key, (signal) => client.get<StepPage>(`/tasks/${id}/steps`, { step }, signal));
  const effect = data?.steps[0]?.effects.find((each) => each.name === name);
  if (!effect?.key) return null;
  return (
    <dl class="facts brief">
      {effect.at && (
        <div>
          <dt>{trouble.begun}</dt>
          <dd>
            {formats.exact(effect.at)}{' '}
            <small>
              <When at={effect.at} />
            </small>
          </dd>
        </div>
      )}
      <div>
        <dt>{words.effects.key}</dt>
        <dd>
          <code>{effect.key}</code>
        </dd>
      </div>
      {reason === 'effect-unknown' && (
        <div>
          <dt>{trouble.sending}</dt>
          <dd>{effect.shown === undefined ? <small>{trouble.noPayload}</small> : <Value value={effect.shown} />}</dd>
        </div>
      )}
    </dl>
  );
}

export const EffectFacts = (props: { id: string; block: Block }) =>
  props.block.reason.startsWith('effect-') ? <Effect {...props} /> : null;

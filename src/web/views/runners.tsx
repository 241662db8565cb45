// The task code that is loaded, the processes that run it, and the daemons.
import { useState } from 'preact/hooks';
import { Failure } from '../api/client.ts';
import { useDefinitions, useHealth, useMay } from '../api/definitions.tsx';
import type { HealthReply, RunnerView, TypePage } from '../api/types.ts';
import { Card, Heading } from '../parts/heading.tsx';
import { Icon } from '../parts/icon.tsx';
import { Await, Empty, Trouble } from '../parts/loading.tsx';
import type { Tone } from '../parts/status.tsx';
import { Since, When } from '../parts/time.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';

const MOST_TASKS = 20;
const TONES: Record<RunnerView['state'], Tone> = {
  starting: 'busy',
  ready: 'good',
  busy: 'warn',
  retired: 'idle',
  ending: 'idle',
};

function Code({ reload: last }: HealthReply) {
  const { client, feed, link, words, announce } = useSession();
  const { reload } = words;
  const may = useMay();
  const types = useDefinitions().data?.types ?? [];
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: unknown }>({});

  async function send(): Promise<void> {
    if (busy) return;
    setState({ busy: true });
    try {
      announce(reload.done((await client.json<TypePage>('POST', '/reload')).types.length));
      setState({});
    } catch (error) {
      // What did not load comes with the daemon's health, as it does after anyone else's reload.
      setState(error instanceof Failure && error.problem?.status === 400 ? {} : { error });
    }
    feed.reset();
  }

  const button = may('reload') && (
    <button type="button" disabled={link === 'gone'} aria-disabled={busy} onClick={send}>
      {busy ? reload.busy : reload.button}
    </button>
  );
  return (
    <Card title={reload.title} aside={button}>
      <div class="stack tight">
        {error !== undefined && <Trouble error={error} sent />}
        {last?.error === undefined ? (
          <p>{last ? <When at={last.at} phrase={reload.last} /> : reload.never}</p>
        ) : (
          <div key={last.at} class="notice bad" role="alert">
            <Icon name="alert" />
            <div class="stack tight">
              <b>{reload.failed}</b>
              <p class="text">{last.error}</p>
              <p class="meta">
                <When at={last.at} />
                <span>{reload.oldCode}</span>
              </p>
            </div>
          </div>
        )}
        <p class="tags">
          {types.map(({ name }) => (
            <a key={name} class="tag" href={hrefOf('/tasks', { type: name })}>
              {words.typeTitle(name)}
            </a>
          ))}
        </p>
        <p class="hint">{reload.hint}</p>
      </div>
    </Card>
  );
}

function Runner({ runner: { pid, role, state, busySince, tasks } }: { runner: RunnerView }) {
  const { runners, more } = useSession().words;
  return (
    <li class="padded stack tight">
      <p class="meta">
        <b class="lead">{runners.process(pid)}</b>
        <span class={`pill ${TONES[state]}`}>{runners.states[state]}</span>
        <span>{runners.roles[role]}</span>
      </p>
      {busySince && (
        <p class="warn sentence">
          <Since at={busySince} phrase={runners.busy} />
        </p>
      )}
      <p class="meta">
        {tasks.slice(0, MOST_TASKS).map((id) => (
          <a key={id} href={hrefOf(`/tasks/${id}`)}>
            <code>{id}</code>
          </a>
        ))}
        {tasks.length > MOST_TASKS && <span>{more(tasks.length - MOST_TASKS)}</span>}
        {tasks.length === 0 && runners.idle}
      </p>
    </li>
  );
}

function Daemons({ daemons = [], id: own, store, home }: HealthReply) {
  const { runners } = useSession().words;
  return (
    <section class="stack tight" aria-label={runners.daemons}>
      <h2>{runners.daemons}</h2>
      <ul class="card rows">
        {daemons.map(({ id, host, pid, startedAt, beatAt }) => (
          <li key={id} class="padded stack tight">
            <p class="meta">
              <b class="lead">{host}</b>
              {id === own && <span class="tag">{runners.thisOne}</span>}
              <span>{runners.process(pid)}</span>
              <When at={startedAt} phrase={runners.started} />
              <When at={beatAt} phrase={runners.beat} />
            </p>
            {id === own && (
              <p class="meta">
                <code>{home}</code>
                <span>{store && runners.stores[store]}</span>
              </p>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Runners() {
  const { runners } = useSession().words;
  return (
    <div class="stack roomy">
      <Heading title={runners.title} hint={runners.hint} />
      <Await loaded={useHealth()}>
        {(health) => (
          <>
            <Code {...health} />
            {health.runners?.length ? (
              <ul class="card rows" aria-label={runners.title}>
                {health.runners.map((runner) => (
                  <Runner key={runner.pid} runner={runner} />
                ))}
              </ul>
            ) : (
              <Empty icon="play" title={runners.none} hint={runners.noneHint} />
            )}
            <Daemons {...health} />
          </>
        )}
      </Await>
    </div>
  );
}

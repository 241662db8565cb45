import { useState } from 'preact/hooks';
import { useMay } from '../api/definitions.tsx';
import type { TaskView } from '../api/types.ts';
import { Form } from '../forms/form.tsx';
import { Card } from '../parts/heading.tsx';
import { Icon } from '../parts/icon.tsx';
import { recall, useDraft } from '../remembered.ts';
import { useSession } from '../session.ts';

/** Steers an agent while it works. */
export function Message({ task: { id, type, phase, blocked } }: { task: TaskView }) {
  const { client, words, announce } = useSession();
  const { message } = words;
  const [text, setText] = useDraft(`message ${id}`, () => '');
  const [sent, setSent] = useState<string[]>([]);
  if (!useMay()('event') || type !== 'agent' || phase === 'done' || phase === 'cancelled') return null;

  async function send(): Promise<void> {
    if (!text.trim()) return;
    await client.send('POST', `/tasks/${id}/events/message`, { query: { by: recall('by') }, body: { text } });
    setText('');
    setSent([...sent, text]);
    announce(message.sent);
  }

  return (
    <Card title={message.title}>
      <div class="messaging">
        <Form submit={message.send} onSubmit={send}>
          {() => (
            <div class="stack tight">
              {sent.map((said, index) => (
                <p key={index} class="quote text">
                  <Icon name="check" tone="good" /> {said}
                </p>
              ))}
              <textarea
                rows={2}
                aria-label={message.title}
                value={text}
                onInput={({ currentTarget }) => setText(currentTarget.value)}
              />
              <p class="hint">{blocked.length > 0 ? message.blocked : message.hint}</p>
            </div>
          )}
        </Form>
      </div>
    </Card>
  );
}
